import type { Ref } from '../../api/ref';
import type { ClusterContext } from '../status/analysers';

/** An object of the same kind and name in another namespace: most often the one that a broken reference means. */
export function sameNameElsewhere({ kind, namespace, name }: Ref, clusterContext: ClusterContext): Ref | undefined {
  for (const each of clusterContext.all()) {
    if (each.name === name && each.kind === kind && each.namespace !== namespace) return each;
  }
  return undefined;
}
