import type { FleetView } from '../analysis/view/fleet-view';
import { isStale } from '../analysis/view/kind-coverage';
import type { Cluster } from '../api/cluster';
import type { Ref } from '../api/ref';

/** Whether a Flux object's state, or its absence, is known just now. Only then can its trouble be called over. */
export const isStateKnown = (view: FleetView, cluster: Cluster, ref: Ref): boolean =>
  !isStale(cluster, ref.kind) && (view.get(ref)?.resource.stale === false || view.isMissing(ref));
