import type { Cluster } from '../../api/cluster';
import type { Ref } from '../../api/ref';
import { fluxKind } from '../../flux/kinds';

const coverageOf = (cluster: Cluster, kind: string) => cluster.kinds.find((coverage) => coverage.kind === kind);

export const isLoading = (cluster: Cluster, kind: string): boolean =>
  !cluster.synced && (coverageOf(cluster, kind)?.mode ?? 'loading') === 'loading';

/** Whether objects of this kind are only the last known. */
export function isStale(cluster: Cluster, kind: string): boolean {
  const mode = coverageOf(cluster, kind)?.mode;
  return cluster.state === 'unreachable' || mode === 'failing' || isLoading(cluster, kind);
}

/** Whether this object would have been seen, if it existed. */
export function isCovered(cluster: Cluster, { kind, namespace }: Ref): boolean {
  const coverage = coverageOf(cluster, kind);
  // With no CRD for it, no object of a Flux kind can exist.
  if (!coverage) return cluster.synced && cluster.problem?.code !== 'discovery-failed' && fluxKind(kind) !== undefined;
  if (coverage.mode === 'loading' || coverage.mode === 'forbidden' || coverage.unlisted) return false;
  return coverage.namespaces?.includes(namespace) ?? true;
}
