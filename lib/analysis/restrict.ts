import type { Ref } from '../api/ref';
import type { Entry, FleetView } from './view';

export interface Sight {
  canSeeCluster(cluster: string): boolean;
  canSee(ref: Ref): boolean;
}

/** The same fleet, without what the viewer may not see. */
export function restrict(view: FleetView, sight: Sight): FleetView {
  const visible = (entries: Iterable<Entry>): Entry[] => [...entries].filter(({ resource }) => sight.canSee(resource));
  return {
    at: view.at,
    get version() {
      return view.version;
    },
    versionOf: (cluster) => view.versionOf(cluster),
    clusters: () => view.clusters().filter(({ name }) => sight.canSeeCluster(name)),
    get: (ref) => (sight.canSee(ref) ? view.get(ref) : undefined),
    isMissing: (ref) => sight.canSee(ref) && view.isMissing(ref),
    entries: (cluster) => visible(view.entries(cluster)),
    dependents: (ref) => visible(view.dependents(ref)),
    children: (ref) => visible(view.children(ref)),
    deletions: (cluster) => {
      const { terminating, leftovers, incidents } = view.deletions(cluster);
      return {
        terminating: terminating.filter((item) => sight.canSee(item)),
        leftovers: leftovers.filter((item) => sight.canSee(item)),
        incidents: incidents.filter(({ root }) => sight.canSee(root)),
      };
    },
  };
}
