import { type inferParserType, parseAsNativeArrayOf, parseAsString, parseAsStringLiteral } from 'nuqs/server';
import { apiUrl } from '@/app/_data/url';

const many = parseAsNativeArrayOf(parseAsString).withDefault([]);

/** The page's parameters. All but `view` are the API's own, which judges them. */
export const FILTERS = {
  q: parseAsString.withDefault(''),
  cluster: many,
  kind: many,
  namespace: many,
  status: many,
  only: parseAsString,
  sort: parseAsString.withDefault('status'),
  view: parseAsStringLiteral(['list', 'clusters']).withDefault('list'),
  at: parseAsString,
};
export type Filters = inferParserType<typeof FILTERS>;

export const NO_FILTERS = { q: null, cluster: null, kind: null, namespace: null, status: null, only: null };

export const isFiltered = (filters: Filters): boolean =>
  Object.keys(NO_FILTERS).some((name) => filters[name as keyof typeof NO_FILTERS]?.length);

/** Rows are read in a window of three steps, which moves a step at a time as the list is scrolled. */
export const WINDOW_STEP = 50;

const MAX_COLUMNS = 6;

/** The clusters that stand side by side. */
export const columnsOf = (filters: Filters, clusters: string[]): string[] =>
  (filters.cluster.length > 0 ? filters.cluster : clusters).slice(0, MAX_COLUMNS);

const WINDOW = 3 * WINDOW_STEP;

export const listUrl = ({ view: _, ...query }: Filters, offset: number) =>
  apiUrl('resources', { ...query, offset, limit: WINDOW });

export const sideBySideUrl = ({ view: _, ...query }: Filters, columns: string[], offset: number) =>
  apiUrl('resources/side-by-side', { ...query, cluster: columns, offset, limit: WINDOW });

export const facetsUrl = ({ q, cluster, kind, namespace, only, at }: Filters) =>
  apiUrl('resources/facets', { q, cluster, kind, namespace, only, at });
