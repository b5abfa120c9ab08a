import type { Ref } from '../../api/ref';
import type { Entry } from '../view/entry';
import type { FleetView } from '../view/fleet-view';
import { perCluster } from '../view/per-cluster-cache';
import { searchRowOf } from '../view/search-row';
import { NO_DELETIONS } from '../view/snapshot';
import { filterCluster, nameAndState, uncheckedCluster, visibilityOf } from './filter-cluster';
import { filterDeletions } from './filter-deletions';
import { filterEntry } from './filter-entry';
import { maySee, type Permissions } from './permissions';

/** The same fleet, live or past, without what the viewer may not see, and without a word about it in what remains. */
export function filterForViewer(view: FleetView, permissions: Permissions): FleetView {
  const canSee = (ref: Ref): boolean => maySee(permissions, ref);
  // Entries are compared by identity, so each is filtered once for each version of its cluster.
  const cacheOf = perCluster(() => new Map<Entry, Entry>());
  const filter = (entry: Entry): Entry => {
    const cache = cacheOf(view, entry.resource.cluster);
    const result = cache.get(entry) ?? filterEntry(entry, view, canSee);
    if (result !== entry) cache.set(entry, result);
    return result;
  };
  const visible = (entries: Iterable<Entry>): Entry[] => {
    const kept: Entry[] = [];
    for (const entry of entries) if (permissions.canSee(entry.resource)) kept.push(filter(entry));
    return kept;
  };
  const deletionsOf = perCluster((_, cluster) => filterDeletions(view.deletions(cluster), canSee));
  const isShown = (cluster: string): boolean => permissions.canSeeCluster(cluster);
  const isUnchecked = (cluster: string): boolean => permissions.unchecked?.includes(cluster) ?? false;
  const visibilityOn = perCluster((_, cluster) => visibilityOf(view, cluster, permissions));

  return {
    at: view.at,
    get version() {
      return view.version;
    },
    versionOf: (cluster) => view.versionOf(cluster),
    clusters() {
      const all = view.clusters();
      const shown = all.filter(({ name }) => isShown(name));
      return all.flatMap((cluster) => {
        const seen = isShown(cluster.name) ? filterCluster(cluster, shown, permissions) : null;
        return isUnchecked(cluster.name) ? uncheckedCluster(seen ?? nameAndState(cluster)) : (seen ?? []);
      });
    },
    visibility: (cluster) => (isUnchecked(cluster) ? 'unknown' : visibilityOn(view, cluster)),
    get(ref) {
      const entry = permissions.canSee(ref) ? view.get(ref) : undefined;
      return entry && filter(entry);
    },
    isMissing: (ref) => permissions.canSee(ref) && view.isMissing(ref),
    entries: (cluster) => (cluster === undefined || isShown(cluster) ? visible(view.entries(cluster)) : []),
    searchRows: () =>
      view
        .searchRows()
        .filter((searchRow) => permissions.canSee(searchRow))
        .map((searchRow) => {
          const entry = filter(searchRow.entry);
          return entry === searchRow.entry ? searchRow : searchRowOf(entry);
        }),
    dependents: (ref) => visible(view.dependents(ref)),
    children: (ref) => visible(view.children(ref)),
    deletions: (cluster) => (isShown(cluster) ? deletionsOf(view, cluster) : NO_DELETIONS),
  };
}
