import { describeRef } from '../../../flux/ref';
import { onTarget, retryFromGit } from '../commands';
import { capture, rejectedObject } from '../message';
import type { Rule } from '../rule';

export const rule: Rule = {
  cause: 'namespace-missing',
  title: 'A namespace does not exist',
  layer: 'fault',
  match(failure) {
    const { object, message } = failure;
    const leaving = capture(message, /new content in namespace ([a-z0-9][\w-]{0,62}) because it is being terminated/);
    const namespace = leaving ?? capture(message, /namespaces? "([a-z0-9][\w-]{0,62})" not found/i);
    if (!namespace) return null;
    const target = rejectedObject(message);
    const create =
      object.kind === 'HelmRelease'
        ? 'Add the Namespace to git, or set `install.createNamespace: true` if it is the `targetNamespace`.'
        : 'Add the Namespace to this Kustomization, or to one that it depends on. `targetNamespace` does not create it.';
    return {
      title: leaving ? 'A namespace is being deleted' : rule.title,
      summary: `Namespace ${namespace} ${leaving ? 'is being deleted' : 'does not exist'}, so ${target ? describeRef(target) : 'what belongs in it'} cannot be created.`,
      remedy: leaving
        ? 'Find what holds up the deletion of the namespace. Once it is gone, it can be created again.'
        : create,
      commands: [...onTarget(failure, 'get', 'namespace', namespace), ...retryFromGit(failure)],
      reconcileHelps: false,
    };
  },
};
