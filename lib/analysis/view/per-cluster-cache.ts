import type { FleetView } from './fleet-view';

/** Keeps what is derived from one cluster until that cluster changes, so that a change costs no pass over the fleet. */
export function perCluster<T>(
  derive: (view: FleetView, cluster: string) => T,
): (view: FleetView, cluster: string) => T {
  const cache = new WeakMap<FleetView, Map<string, { version: number; value: T }>>();
  return (view, cluster) => {
    const clusters = cache.get(view) ?? new Map<string, { version: number; value: T }>();
    cache.set(view, clusters);
    const version = view.versionOf(cluster);
    const kept = clusters.get(cluster);
    if (kept?.version === version) return kept.value;
    const value = derive(view, cluster);
    clusters.set(cluster, { version, value });
    return value;
  };
}
