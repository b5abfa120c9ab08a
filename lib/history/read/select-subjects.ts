import type { Permissions } from '../../access/viewer';
import type { HistoryFilter } from '../../api/history';
import { all, oneOf, type Queries, type Sql, sql } from '../../db/sql';
import { fluxKind } from '../../flux/kinds';
import { subjectChunks } from '../store/read-states';
import type { Subject, SubjectType } from '../subject';

export type Scope = Omit<HistoryFilter, 'from' | 'to'>;

/** Who reads, and through what. Every query starts from one, so that no answer can skip the viewer's filter. */
export interface Reader {
  queries: Queries;
  permissions: Permissions;
}

/** The subjects that a filter names and the viewer may see. */
export interface Selection {
  /** Null for all of them. */
  ids: number[] | null;
  /** Their listed rows. */
  rows: number;
}

function maySee(permissions: Permissions, subject: Subject): boolean {
  const { track, facet, cluster, kind } = subject;
  if (!permissions.canSeeCluster(cluster)) return false;
  if (track === 'outage' || (track === 'incident' && facet === 'cluster')) return true;
  // Another group's `Bucket` or `Cluster` must not pass on the right to Flux's kind, or to the cluster.
  const impostor = track === 'deletion' && (kind === 'Cluster' || (fluxKind(kind)?.group ?? facet) !== facet);
  return permissions.canSee(impostor ? { ...subject, kind: `${kind}.${facet}` } : subject);
}

function conditionOf({ cluster, kind, namespace, name, q }: Scope): Sql {
  const pattern = `%${q?.trim().toLowerCase().replace(/[!%_]/g, '!$&')}%`;
  return all(
    cluster && oneOf('s."cluster"', cluster),
    kind &&
      oneOf(
        'LOWER(s."kind")',
        kind.map((each) => each.toLowerCase()),
      ),
    namespace &&
      oneOf(
        's."namespace"',
        namespace.map((each) => (each === '-' ? '' : each)),
      ),
    name !== undefined && sql`s."name" = ${name}`,
    q !== undefined && sql`LOWER(s."namespace" || '/' || s."name") LIKE ${pattern} ESCAPE '!'`,
  );
}

export const isNarrowed = ({ kind, namespace, name, q }: Scope): boolean =>
  [kind, namespace, name, q].some((each) => each !== undefined);

export async function select({ queries, permissions }: Reader, scope: Scope, types: SubjectType[]): Promise<Selection> {
  const from = sql`FROM "HistorySubject" s WHERE ${oneOf('s."track"', types)} AND ${conditionOf(scope)}`;
  if (permissions.seesAll && !scope.cluster && !isNarrowed(scope)) {
    return { ids: null, rows: await queries.number(sql`SELECT SUM(s."listed") ${from}`) };
  }
  if (permissions.seesAll) {
    const found = await queries.tuples<[number, number]>(['id', 'listed'], sql`SELECT s."id", s."listed" ${from}`);
    return { ids: found.map(([id]) => id), rows: found.reduce((sum, [, listed]) => sum + listed, 0) };
  }
  const selection = { ids: [] as number[], rows: 0 };
  for await (const chunk of scope.name === undefined ? subjectChunks(queries, 5000) : [all()]) {
    const found = await queries.tuples<[number, number, SubjectType, string, string, string, string, string]>(
      ['id', 'listed', 'track', 'cluster', 'kind', 'namespace', 'name', 'facet'],
      sql`SELECT s.* ${from} AND ${chunk}`,
    );
    for (const [id, listed, track, cluster, kind, namespace, name, facet] of found) {
      if (!maySee(permissions, { track, cluster, kind, namespace, name, facet })) continue;
      selection.ids.push(id);
      selection.rows += listed;
    }
  }
  return selection;
}

/** The selection as a filter on rows `r` that are found through another index. */
export const within = (queries: Queries, { ids }: Selection, column = 'r."subjectId"'): Sql | null =>
  ids && queries.among(queries.unindexed(column), ids);

/** The same test for what is not read from the database. */
export function inScope({ cluster, kind, namespace, name, q }: Scope, ref: Omit<Subject, 'track' | 'facet'>): boolean {
  return (
    (cluster?.includes(ref.cluster) ?? true) &&
    (kind?.some((each) => each.toLowerCase() === ref.kind.toLowerCase()) ?? true) &&
    (namespace?.includes(ref.namespace || '-') ?? true) &&
    (name ?? ref.name) === ref.name &&
    `${ref.namespace}/${ref.name}`.toLowerCase().includes(q?.trim().toLowerCase() ?? '')
  );
}
