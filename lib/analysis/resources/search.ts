import { type Facets, type Resource, type ResourceQuery, type ResourceRow, Status } from '../../api/resource';
import { noCounts } from '../overview/cluster-counts';
import { coversOf } from '../view/covers';
import type { FleetView } from '../view/fleet-view';
import { compareRefs, compareText } from '../view/name-order';
import { type SearchRow, textOf } from '../view/search-row';

export type Filter = Pick<ResourceQuery, 'cluster' | 'kind' | 'namespace' | 'status' | 'only' | 'q'>;
export type Sort = ResourceQuery['sort'];
/** All that decides a row's place, which is what a cursor holds. */
export type Position = Pick<Resource, 'cluster' | 'kind' | 'namespace' | 'name' | 'status' | 'since'>;

const RANK = Object.fromEntries(Status.options.map((status, i) => [status, i])) as Record<Status, number>;

function matcher({ cluster, kind, namespace, status, only, q }: Filter): (searchRow: SearchRow) => boolean {
  const words = q?.toLowerCase().split(/\s+/).filter(Boolean) ?? [];
  return (searchRow) => {
    if (cluster && !cluster.includes(searchRow.cluster)) return false;
    if (kind && !kind.includes(searchRow.kind)) return false;
    if (namespace && !namespace.includes(searchRow.namespace || '-')) return false;
    if (status && !status.includes(searchRow.status)) return false;
    if (only === 'behind' && !searchRow.behind) return false;
    if (only === 'warnings' && !searchRow.warned) return false;
    if (only === 'attention' && !searchRow.needsAttention) return false;
    for (const word of words) if (!textOf(searchRow).includes(word)) return false;
    return true;
  };
}

export const COMPARE: Record<Sort, (a: Position, b: Position) => number> = {
  name: compareRefs,
  status: (a, b) => RANK[a.status] - RANK[b.status] || compareRefs(a, b),
  since: (a, b) => compareText(b.since ?? '', a.since ?? '') || compareRefs(a, b),
};

/** The view gives its entries by name, so the order by status takes one pass and no sort. */
function byStatus<T>(items: T[], statusOf: (item: T) => Status): T[] {
  const buckets = Status.options.map((): T[] => []);
  for (const item of items) buckets[RANK[statusOf(item)]]?.push(item);
  return ([] as T[]).concat(...buckets);
}

/** Likewise only the distinct times are sorted, and many objects share one. */
function bySince<T>(items: T[], sinceOf: (item: T) => string | null): T[] {
  const buckets = new Map<string, T[]>();
  for (const item of items) {
    const since = sinceOf(item) ?? '';
    const bucket = buckets.get(since);
    if (bucket) bucket.push(item);
    else buckets.set(since, [item]);
  }
  const sorted: T[] = [];
  for (const since of [...buckets.keys()].sort().reverse())
    for (const item of buckets.get(since) ?? []) sorted.push(item);
  return sorted;
}

export function searchResources(view: FleetView, filter: Filter, sort: Sort): SearchRow[] {
  const found = view.searchRows().filter(matcher(filter));
  if (sort === 'status') return byStatus(found, ({ status }) => status);
  return sort === 'since' ? bySince(found, ({ since }) => since) : found;
}

/** A row is listed if the object matches on any cluster, and then shows it on every chosen one. */
export function sideBySide(view: FleetView, filter: Filter, sort: Sort): ResourceRow[] {
  const matches = matcher(filter);
  const rows: ResourceRow[] = [];
  let group: SearchRow[] = [];
  const close = (): void => {
    const [first] = group;
    if (first && group.some(matches))
      rows.push({
        kind: first.kind,
        namespace: first.namespace,
        name: first.name,
        clusters: group.map(({ entry }) => entry.resource),
      });
    group = [];
  };
  for (const searchRow of view.searchRows()) {
    if (filter.cluster && !filter.cluster.includes(searchRow.cluster)) continue;
    const [first] = group;
    if (
      first &&
      (first.name !== searchRow.name || first.namespace !== searchRow.namespace || first.kind !== searchRow.kind)
    )
      close();
    group.push(searchRow);
  }
  close();

  if (sort === 'name') return rows;
  const foremost = (row: ResourceRow): Resource => row.clusters.reduce((a, b) => (COMPARE[sort](a, b) <= 0 ? a : b));
  return sort === 'status'
    ? byStatus(rows, (row) => foremost(row).status)
    : bySince(rows, (row) => foremost(row).since);
}

/** What can be filtered by. Statuses are counted under every filter but their own. */
export function facetsOf(view: FleetView, filter: Filter): Facets {
  const matches = matcher({ ...filter, status: undefined });
  const statuses = noCounts();
  const kinds = new Set<string>();
  const namespaces = new Set<string>();
  const isFailing = new Map<string, boolean>();
  for (const searchRow of view.searchRows()) {
    kinds.add(searchRow.kind);
    namespaces.add(searchRow.namespace);
    if (!matches(searchRow)) continue;
    const { cluster, status } = searchRow;
    statuses[status]++;
    if (filter.status?.includes(status) ?? true)
      isFailing.set(cluster, isFailing.get(cluster) || status === 'failed' || status === 'blocked');
  }
  return {
    clusters: view.clusters().map(({ name }) => name),
    matchingClusters: [...isFailing.keys()].sort(
      (a, b) => Number(isFailing.get(b)) - Number(isFailing.get(a)) || compareText(a, b),
    ),
    kinds: [...kinds].sort(),
    namespaces: [...namespaces].sort(),
    statuses,
    covers: coversOf(view, filter),
  };
}
