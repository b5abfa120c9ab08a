import type { Ref } from '../../../api/ref';
import { parseInventoryId } from '../../../flux/inventory-id';
import { type FluxObject, isObserved } from '../../../flux/object';
import { bringsChange } from '../../../flux/own-state';
import { refKey } from '../../../flux/ref';
import { describe } from '../../diagnosis/remedy-commands';
import { naming, sentence } from '../../permissions/mentions';
import { compareRefs } from '../../view/name-order';
import { type Check, type CheckContext, type Subject, some } from './check';

/** Whether its inventory is what its source and spec now give. In the middle of a move, one of the two is not. */
function isCurrent(object: FluxObject, context: CheckContext): boolean {
  if (object.suspended || object.deletedAt || !isObserved(object) || bringsChange(object)) return false;
  // A release's spec comes through its Kustomization.
  const builder = object.kustomization ? object : object.owner && context.get(object.owner);
  const source = builder?.kustomization && builder.sourceRef && context.get(builder.sourceRef);
  return !source || source.revision === builder?.revision;
}

/** The other owners that list some of its objects, once that is no longer a step in a move. */
export function sharedWith({ object, context }: Subject): { other: FluxObject; items: Ref[] }[] {
  if (!object.inventory) return [];
  return [...context.observed.shared.othersOf(refKey(object))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([key, ids]) => {
      const other = context.byKey(key);
      if (!other) return [];
      const stands = [object, other].some((each) => context.hadWarning(each, sharedObject.code));
      if (!stands && !(isCurrent(object, context) && isCurrent(other, context))) return [];
      const items = ids.toSorted().flatMap((id) => parseInventoryId(id) ?? []);
      return {
        other,
        items: items.map(({ kind, namespace, name }) => ({ cluster: object.cluster, kind, namespace, name })),
      };
    });
}

export const sharedObject: Check = {
  code: 'shared-object',
  title: 'An object has two owners',
  find(subject) {
    const [first] = sharedWith(subject);
    if (!first) return null;
    const { other, items } = first;
    const both = [subject.object, other].sort(compareRefs);
    const consequence = 'Each overwrites what the other applied, and either may delete it.';
    const marks = [
      ...(both.some(({ release }) => !release) ? ['`kustomize.toolkit.fluxcd.io/prune: disabled`'] : []),
      ...(both.some(({ release }) => release) ? ['`helm.sh/resource-policy: keep`'] : []),
    ];
    return {
      summary: naming(
        [other],
        sentence`${some(both)} both apply ${some(items)}. ${consequence}`,
        sentence`Something that you may not see applies ${some(items)} too. ${consequence}`,
      ),
      remedy: `Keep it in one of the two. So that the other does not delete it on leaving, first annotate it in both with ${marks.join(' and ')}, and let both apply that.`,
      commands: [describe(other)],
    };
  },
};
