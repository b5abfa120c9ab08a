import type { Cluster } from '../../api/cluster';
import { refKey } from '../../flux/ref';
import { Links } from './backlinks';
import type { Entry } from './entry';
import type { Deletions, FleetView } from './fleet-view';
import { isCovered } from './kind-coverage';
import { compareRefs } from './name-order';
import { type SearchRow, searchRowOf } from './search-row';

export const NO_DELETIONS: Deletions = { terminating: [], leftovers: [], incidents: [] };

export interface Snapshot {
  at: string | null;
  clusters: Cluster[];
  entries: Entry[];
  /** By cluster. */
  deletions: ReadonlyMap<string, Deletions>;
}

/** A view of verdicts that were reached earlier. Its indexes are built when first asked for. */
export function snapshotView({ at, clusters, entries, deletions }: Snapshot): FleetView {
  const byKey = new Map(entries.map((entry) => [entry.key, entry]));
  const byCluster = new Map(clusters.map(({ name }) => [name, [] as Entry[]]));
  for (const entry of entries) byCluster.get(entry.resource.cluster)?.push(entry);
  let sorted: SearchRow[] | undefined;
  const searchRows = (): SearchRow[] => (sorted ??= entries.map(searchRowOf).sort(compareRefs));
  let links: Links | undefined;
  const linked = (side: keyof Pick<Links, 'dependents' | 'children'>, key: string): Entry[] => {
    if (!links) {
      links = new Links();
      for (const entry of entries) links.update('add', entry.key, entry.object);
    }
    return [...links[side].of(key)].flatMap((each) => byKey.get(each) ?? []);
  };

  return {
    at,
    version: 0,
    versionOf: () => 0,
    clusters: () => clusters,
    visibility: () => 'all',
    get: (ref) => byKey.get(refKey(ref)),
    isMissing: (ref) => {
      const cluster = clusters.find(({ name }) => name === ref.cluster);
      return cluster !== undefined && !byKey.has(refKey(ref)) && isCovered(cluster, ref);
    },
    entries: (cluster) =>
      cluster === undefined ? searchRows().map(({ entry }) => entry) : (byCluster.get(cluster) ?? []),
    searchRows,
    dependents: (ref) => linked('dependents', refKey(ref)),
    children: (ref) => linked('children', refKey(ref)),
    deletions: (cluster) => deletions.get(cluster) ?? NO_DELETIONS,
  };
}
