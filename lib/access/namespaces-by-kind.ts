import { perCluster } from '../analysis/view/per-cluster-cache';
import type { Ref } from '../api/ref';

/** For each kind, the namespaces in which a cluster has it or refers to it: all that is worth asking about. */
export type NamespacesByKind = ReadonlyMap<string, ReadonlySet<string>>;

/** The same object comes back until the cluster changes. */
export const namespacesByKind = perCluster((view, cluster): NamespacesByKind => {
  const places = new Map<string, Set<string>>();
  const add = (ref: Ref | null): void => {
    if (ref) places.set(ref.kind, (places.get(ref.kind) ?? new Set<string>()).add(ref.namespace));
  };
  for (const { object, resource, workloads } of view.entries(cluster)) {
    add(object);
    // A diagnosis may name the Pod at fault.
    if (resource.diagnosis) add({ ...resource, kind: 'Pod', namespace: object.targetNamespace ?? object.namespace });
    for (const each of workloads?.unready ?? []) for (const kind of [each.kind, 'Pod']) add({ ...each, cluster, kind });
    add(object.sourceRef);
    object.dependsOn.forEach(add);
  }
  const { terminating, leftovers, incidents } = view.deletions(cluster);
  for (const item of terminating) [item, ...item.blockedBy, ...item.heldBy].forEach(add);
  leftovers.forEach(add);
  for (const { root } of incidents) add(root);
  return places;
});
