/** What Kubernetes deletes along with a Namespace or a CRD, whoever applied it. */
import type { Ref } from '../../api/ref';
import type { Fate } from '../../api/removal';
import type { InventoryItem } from '../../flux/inventory-id';
import { toRef } from '../../flux/ref';
import { isCore, type Labelled, resourceName } from './scanned-object';

const isCrd = ({ group, kind }: Fate): boolean =>
  group === 'apiextensions.k8s.io' && kind === 'CustomResourceDefinition';

/** Helm may keep a CRD, which the preview warns of. */
export const isChartCrd = (fate: Fate): boolean => isCrd(fate) && fate.by.kind === 'HelmRelease';

export const containsOthers = (fate: Fate): boolean => isCore(fate, 'Namespace') || (isCrd(fate) && !isChartCrd(fate));

/** Returns a function that tells which of these Namespaces and CRDs takes an item with it; null if none can take any. */
export function containersAmong(
  pruned: Fate[],
  labelled: (cluster: string, item: InventoryItem) => Labelled | undefined,
): ((cluster: string, item: InventoryItem) => Ref | undefined) | null {
  const containers = new Map(pruned.map((fate) => [`${fate.cluster} ${fate.kind} ${fate.name}`, toRef(fate)]));
  if (containers.size === 0) return null;
  return (cluster, item) => {
    // `targetNamespace` can put a namespace into the id of an object that has none.
    const unscoped = labelled(cluster, { ...item, namespace: '' });
    const found = unscoped ?? labelled(cluster, item);
    return (
      (unscoped ? undefined : containers.get(`${cluster} Namespace ${item.namespace}`)) ??
      (found && containers.get(`${cluster} CustomResourceDefinition ${resourceName(found)}`))
    );
  };
}
