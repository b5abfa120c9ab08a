import { sentence } from '../../permissions/mentions';
import { capture } from '../parse-message';
import { retryFromGit } from '../remedy-commands';
import type { Rule } from '../rule';

export const rule: Rule = {
  cause: 'path-not-found',
  title: 'The path does not exist in the source',
  layer: 'fault',
  match(failure) {
    const { object, message } = failure;
    if (!/kustomization path not found/.test(message)) return null;
    const path =
      capture(message, /stat \/tmp\/[^/\s]{1,200}\/([^\s:]{1,400})/) ?? object.kustomization?.path ?? 'in `spec.path`';
    const source = object.sourceRef ?? 'the source';
    return {
      summary: sentence`Directory ${path} is gone from ${source}, and its Kustomization ${object.name} is not.`,
      remedy: `If the directory moved, correct \`spec.path\`; if it was removed on purpose, remove the Kustomization from git too${object.kustomization?.prune ? ', which deletes what it applied' : ''}. If it is in git, check the source's branch and its ignore rules.`,
      commands: retryFromGit(failure),
    };
  },
};
