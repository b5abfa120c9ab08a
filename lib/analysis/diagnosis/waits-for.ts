import type { FluxObject } from '../../flux/object';
import type { ClusterContext } from '../status/analysers';

/** Whether, on a new cluster, `waiter` could not become ready before `object` is. */
export function waitsFor(waiter: FluxObject, object: FluxObject, { get }: Pick<ClusterContext, 'get'>): boolean {
  // A parent that checks health is not ready before its child.
  const unready = new Set([object]);
  for (const { owner } of unready) {
    const parent = owner && get(owner);
    if (parent?.kustomization?.checksHealth) unready.add(parent);
  }
  if (unready.has(waiter)) return true;
  const reached = new Set([waiter]);
  for (const { dependsOn, owner } of reached) {
    for (const dependency of dependsOn.flatMap((ref) => get(ref) ?? [])) {
      if (unready.has(dependency)) return true;
      reached.add(dependency);
    }
    // A parent has only to apply its child, which a failing object cannot.
    const parent = owner && get(owner);
    if (parent === object) return true;
    if (parent) reached.add(parent);
  }
  return false;
}
