import { type Facets, type Resource, type ResourceQuery, type ResourceRow, Status } from '../api/resource';
import { compareRefs, compareText } from './name-order';
import { noCounts } from './tally';
import type { FleetView } from './view';

export type Filter = Pick<ResourceQuery, 'cluster' | 'kind' | 'namespace' | 'status' | 'only' | 'q'>;
export type Sort = ResourceQuery['sort'];
/** All that decides a row's place, which is what a cursor holds. */
export type Position = Pick<Resource, 'cluster' | 'kind' | 'namespace' | 'name' | 'status' | 'since'>;

/** A message may be 32 KiB long; its start tells what went wrong. */
const SEARCHED_MESSAGE_CHARS = 2000;
const RANK = Object.fromEntries(Status.options.map((status, i) => [status, i])) as Record<Status, number>;
const haystacks = new WeakMap<Resource, string>();

function haystackOf(resource: Resource): string {
  const known = haystacks.get(resource);
  if (known !== undefined) return known;
  const { cluster, kind, namespace, name, status, reason, message, revision, diagnosis } = resource;
  // A success message says nothing but the revision, and its words would match every row.
  const trouble = status === 'ready' ? [] : [reason, diagnosis?.cause, message?.slice(0, SEARCHED_MESSAGE_CHARS)];
  const haystack = [`${cluster}/${kind}/${namespace}/${name}`, status, revision, ...trouble].join('\n').toLowerCase();
  haystacks.set(resource, haystack);
  return haystack;
}

function matcher({ cluster, kind, namespace, status, only, q }: Filter): (resource: Resource) => boolean {
  const words = q?.toLowerCase().split(/\s+/).filter(Boolean) ?? [];
  return (resource) => {
    if (cluster && !cluster.includes(resource.cluster)) return false;
    if (kind && !kind.includes(resource.kind)) return false;
    if (namespace && !namespace.includes(resource.namespace)) return false;
    if (status && !status.includes(resource.status)) return false;
    if (only === 'behind' && !resource.lag?.behind) return false;
    if (only === 'warnings' && resource.warnings.length === 0) return false;
    if (only === 'attention' && !needsAttention(resource)) return false;
    if (words.length === 0) return true;
    const haystack = haystackOf(resource);
    return words.every((word) => haystack.includes(word));
  };
}

const needsAttention = ({ status, warnings, lag, stale }: Resource): boolean =>
  (status !== 'ready' && status !== 'reconciling') || warnings.length > 0 || lag?.overdue === true || stale;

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

export function searchResources(view: FleetView, filter: Filter, sort: Sort): Resource[] {
  const matches = matcher(filter);
  const found: Resource[] = [];
  for (const { resource } of view.entries()) if (matches(resource)) found.push(resource);
  if (sort === 'status') return byStatus(found, ({ status }) => status);
  return sort === 'since' ? bySince(found, ({ since }) => since) : found;
}

/** A row is listed if the object matches on any cluster, and then shows it on every chosen one. */
export function sideBySide(view: FleetView, filter: Filter, sort: Sort): ResourceRow[] {
  const matches = matcher(filter);
  const rows: ResourceRow[] = [];
  let group: Resource[] = [];
  const close = (): void => {
    const [first] = group;
    if (first && group.some(matches))
      rows.push({ kind: first.kind, namespace: first.namespace, name: first.name, clusters: group });
    group = [];
  };
  for (const { resource } of view.entries()) {
    if (filter.cluster && !filter.cluster.includes(resource.cluster)) continue;
    const [first] = group;
    if (
      first &&
      (first.name !== resource.name || first.namespace !== resource.namespace || first.kind !== resource.kind)
    )
      close();
    group.push(resource);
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
  for (const { resource } of view.entries()) {
    kinds.add(resource.kind);
    namespaces.add(resource.namespace);
    if (matches(resource)) statuses[resource.status]++;
  }
  return {
    clusters: view.clusters().map(({ name }) => name),
    kinds: [...kinds].sort(),
    namespaces: [...namespaces].sort(),
    statuses,
  };
}
