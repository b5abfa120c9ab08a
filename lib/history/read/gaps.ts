import type { Gap, Gaps } from '../../api/history';
import { iso, isoOrNull } from '../../formats/time';
import type { StoredGap } from '../record/write-queue';
import { all, oneOf, type Queries, type Sql, sql } from '../store/queries';
import type { Range, Reader, Scope } from './select-subjects';

/** A writer that has been silent for this long is away, although it could not say so. */
const SILENT_MS = 20_000;
const LISTED = 1000;

const overlapping = (clusters: string[] | undefined, { from, to }: Range): Sql =>
  sql`FROM "HistoryGap" WHERE ${all(clusters && oneOf('"cluster"', clusters))} AND "from" <= ${to} AND ("to" IS NULL OR "to" >= ${from})`;

async function read(queries: Queries, query: Sql): Promise<StoredGap[]> {
  const gaps = await queries.selectAsJson<StoredGap>(['cluster', 'from', 'to', 'cause'], query);
  return gaps.sort((a, b) => b.from - a.from || (a.cluster < b.cluster ? -1 : 1));
}

/** The gaps that a silent writer could not record, given the open ones that it did. */
async function unrecorded(
  { queries: { db }, permissions }: Reader,
  scope: Scope,
  range: Range,
  gaps: StoredGap[],
): Promise<StoredGap[]> {
  const now = Date.now();
  const from = (await db.historyWriter.findFirst())?.aliveAt ?? now;
  if (now - from < SILENT_MS || range.to < from) return [];
  const cluster = scope.cluster && { in: scope.cluster };
  const watched = await db.historySubject.findMany({ where: { type: 'outage', endedAt: null, cluster } });
  const covered = new Set(gaps.filter(({ to }) => to === null).map((gap) => gap.cluster));
  return watched.flatMap(({ name }) =>
    covered.has(name) || !permissions.canSeeCluster(name)
      ? []
      : { cluster: name, from, to: null, cause: 'headway-away' },
  );
}

/** Newest first, with no limit. */
export async function storedGaps(reader: Reader, scope: Scope, range: Range): Promise<StoredGap[]> {
  const gaps = await read(reader.queries, sql`SELECT * ${overlapping(await visibleClusters(reader, scope), range)}`);
  return [...(await unrecorded(reader, scope, range, gaps)), ...gaps];
}

/** The clusters in scope that have a gap and that the viewer may see; undefined for all. */
async function visibleClusters({ queries, permissions }: Reader, { cluster }: Scope): Promise<string[] | undefined> {
  if (permissions.seesAll) return cluster;
  const known = sql`SELECT DISTINCT "cluster" FROM "HistoryGap"`;
  const names = cluster ?? (await queries.select(['cluster'], known)).map((gap) => gap.cluster);
  return names.filter((name) => permissions.canSeeCluster(name));
}

const toGap = ({ cluster, from, to, cause }: StoredGap): Gap => ({
  cluster,
  from: iso(from),
  to: isoOrNull(to),
  cause,
});

/** For statistics and exports, which must not rest on a list that is cut. */
export async function allGaps(reader: Reader, scope: Scope, range: Range): Promise<Gap[]> {
  return (await storedGaps(reader, scope, range)).map(toGap);
}

/** For an answer: the newest, and every one that still lasts. */
export async function gapsOf(reader: Reader, scope: Scope, range: Range): Promise<Gaps> {
  const { queries } = reader;
  const matching = overlapping(await visibleClusters(reader, scope), range);
  const gaps = await read(
    queries,
    sql`SELECT * FROM (SELECT * ${matching} ORDER BY "from" DESC, "cluster" LIMIT ${LISTED}) newest
      UNION SELECT * ${matching} AND "to" IS NULL`,
  );
  const stored = gaps.length < LISTED ? gaps.length : await queries.number(sql`SELECT COUNT(*) ${matching}`);
  const silent = await unrecorded(reader, scope, range, gaps);
  return { gaps: [...silent, ...gaps].map(toGap), gapsTotal: silent.length + stored };
}
