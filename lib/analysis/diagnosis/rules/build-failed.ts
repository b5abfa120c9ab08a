import { command } from '../../../formats/shell';
import { capture, innermost } from '../parse-message';
import { retryFromGit } from '../remedy-commands';
import type { Rule } from '../rule';

const BUILD =
  /kustomize (?:build|create) failed|accumulating (?:resources|components)|failed to decode Kubernetes (?:YAML|apiVersion)|failed to generate kustomization/;
const HINTS: [fault: RegExp, remedy: string][] = [
  [/already registered id/, 'The same object is included twice: remove one of the two, or make one a patch.'],
  [
    /no matches for (?:Id|OriginalId)|failed to find unique target|no resource matches/,
    'A patch has no target: correct its kind, name and namespace to those of an object in the build.',
  ],
  [
    /no such file or directory/,
    'A kustomization.yaml lists a file or directory that is not in the source: add it, correct its spelling, or check the ignore rules.',
  ],
  [
    /yaml: |MalformedYAML|decode Kubernetes|missing (?:Resource )?metadata|missing kind/,
    'Correct that file. Without a kustomization.yaml, every YAML file under the path must be a Kubernetes manifest.',
  ],
];

export const rule: Rule = {
  cause: 'build-failed',
  title: 'The manifests do not build',
  layer: 'step',
  match(failure) {
    const { object, message, reason, fetching } = failure;
    if (fetching || object.release || (reason !== 'BuildFailed' && !BUILD.test(message))) return null;
    // Flux gives this reason also when it cannot fetch the variables for a build that is sound.
    if (/substitute from '/.test(message)) return null;
    const local = message.replace(/\/tmp\/[\w.-]{1,200}\//g, '');
    const file = capture(
      local,
      /in File: (\S{1,300}[\w])/,
      /Kubernetes YAML from ([^\s:]{1,300})/,
      /accumulating resources from '([^']{1,300})'/,
    );
    const hint = HINTS.find(([fault]) => fault.test(message))?.[1] ?? 'Correct the manifests in git.';
    const { kustomization, name, namespace } = object;
    const build = ['build', 'kustomization', name, '-n', namespace, `--path=${kustomization?.path}`];
    return {
      summary: `The build of ${object.kustomization?.path ?? object.name} fails${file ? ` at ${file}` : ''}, so nothing was applied: ${innermost(local)}.`,
      remedy: `${hint}${object.kustomization ? ' `flux build` in a checkout shows the same error.' : ''}`,
      commands: [...(kustomization ? [command('flux', object.cluster, ...build)] : []), ...retryFromGit(failure)],
    };
  },
};
