import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import {
  type Feed,
  FeedCategory,
  type FeedLine,
  type FeedQuery,
  type HistoryItem,
  HistoryType,
} from '../../api/history';
import type { List } from '../../api/list';
import { iso } from '../../formats/time';
import { MAX_LINE_MS } from '../record/assign-feed-line';
import { all, type Columns, join, oneOf, type Sql, sql } from '../store/queries';
import { titleOf } from './feed-title';
import { fetchRows, toItem } from './fetch-rows';
import { gapsOf } from './gaps';
import { rangeOf } from './period';
import { FEW_ROWS } from './search-rows';
import { isNarrowed, type Range, type Reader, type Scope, type Selection, select, within } from './select-subjects';

const SAMPLE = 3;
/** Lines, and rows behind them, that are looked at between two turns of the event loop. */
const SCAN = { lines: 200, rows: 10_000 };

const PART = ['lineId', 'cluster', 'category', 'startedAt', 'count', 'firstAt', 'lastAt'] as const;

/** One cluster's share of a line. */
type Part = Pick<Columns, (typeof PART)[number]>;
type Line = Omit<Part, 'lineId' | 'cluster'> & { id: number; clusters: string[] };

const newestFirst = (a: Line, b: Line): number => b.startedAt - a.startedAt || b.id - a.id;

const olderThan = (startedAt: number, id: number): Sql => sql`(l."startedAt", l."lineId") < (${startedAt}, ${id})`;

function merge(parts: Part[]): Line[] {
  const lines = new Map<number, Line>();
  for (const { lineId, cluster, category, startedAt, count, firstAt, lastAt } of parts) {
    const id = Number(lineId);
    const line = lines.get(id) ?? { id, category, startedAt, count: 0, firstAt, lastAt, clusters: [] };
    line.count += count;
    line.firstAt = Math.min(line.firstAt, firstAt);
    line.lastAt = Math.max(line.lastAt, lastAt);
    line.clusters.push(cluster);
    lines.set(id, line);
  }
  return [...lines.values()].sort(newestFirst);
}

/** The newest lines as they are stored, with all their rows counted. */
async function wholeLines({ queries }: Reader, where: Sql, limit: number): Promise<Line[]> {
  const newest = sql`SELECT DISTINCT l."startedAt", l."lineId" FROM "HistoryLine" l WHERE ${where}
    ORDER BY l."startedAt" DESC, l."lineId" DESC LIMIT ${limit}`;
  const parts = sql`SELECT l.* FROM (${newest}) n CROSS JOIN "HistoryLine" l WHERE l."lineId" = n."lineId" AND ${where}`;
  return merge(await queries.select(PART, parts));
}

/** Lines counted again, from only those of their rows that match. Without `exactTimes` only an index is read. */
async function recount({ queries }: Reader, rows: Sql, where: Sql, exactTimes = false): Promise<Line[]> {
  const times = exactTimes ? sql`, MIN(r."at") AS "firstAt", MAX(r."at") AS "lastAt"` : sql``;
  const timed = exactTimes ? sql`g` : sql`l`;
  return merge(
    await queries.select(
      PART,
      sql`SELECT g."lineId", g."cluster", l."category", l."startedAt", g."count", ${timed}."firstAt", ${timed}."lastAt" FROM (
          SELECT r."lineId", s."cluster", COUNT(*) AS "count" ${times}
          FROM "HistoryRow" r CROSS JOIN "HistorySubject" s WHERE s."id" = r."subjectId" AND ${rows} GROUP BY r."lineId", s."cluster"
        ) g CROSS JOIN "HistoryLine" l WHERE l."lineId" = g."lineId" AND l."cluster" = g."cluster" AND ${where}`,
    ),
  );
}

async function selectedLines(reader: Reader, selection: Selection, where: Sql, limit: number): Promise<Line[]> {
  const { queries } = reader;
  const ids = selection.ids ?? [];
  if (selection.rows <= FEW_ROWS) {
    return (await recount(reader, queries.among('r."subjectId"', ids), where, true)).slice(0, limit);
  }
  const found: Line[] = [];
  for (let below: Sql | null = null; found.length < limit; await yieldToEventLoop()) {
    const lines = await wholeLines(reader, all(where, below), SCAN.lines);
    // A line with more rows than there are subjects is searched for each subject, and not read through.
    let [taken, cost] = [0, 0];
    const enough = (): boolean => cost >= SCAN.rows || (cost >= SCAN.rows / 4 && found.length + taken >= limit);
    for (; taken < lines.length && !enough(); taken++) cost += Math.min(lines[taken]?.count ?? 0, ids.length);
    const batch = lines.slice(0, taken);
    for (const large of [true, false]) {
      const some = batch.filter(({ count }) => count > ids.length === large).map(({ id }) => id);
      const members = large ? queries.among('r."subjectId"', ids) : within(queries, selection);
      if (some.length > 0) found.push(...(await recount(reader, all(oneOf('r."lineId"', some), members), where)));
    }
    const last = batch.at(-1);
    if (!last || (lines.length === taken && taken < SCAN.lines)) break;
    below = olderThan(last.startedAt, last.id);
  }
  return found.sort(newestFirst).slice(0, limit);
}

/** The newest lines that overlap the range and are older than the line `before`; none once retention has removed that. */
export async function findLines(
  reader: Reader,
  scope: Scope & Pick<FeedQuery, 'category'>,
  range: Range,
  limit: number,
  before?: number,
): Promise<FeedLine[]> {
  const { queries, permissions } = reader;
  const categories = scope.category ?? FeedCategory.options.filter((each) => each !== 'warning');
  const beforeAt =
    before && (await queries.number(sql`SELECT "startedAt" FROM "HistoryLine" WHERE "lineId" = ${before} LIMIT 1`));
  const where = all(
    sql`l."startedAt" >= ${range.from - MAX_LINE_MS} AND l."startedAt" <= ${Math.min(range.to, beforeAt ?? range.to)}`,
    before !== undefined && olderThan(beforeAt ?? 0, before),
    sql`l."lastAt" >= ${range.from}`,
    oneOf(categories.length === 1 ? 'l."category"' : queries.unindexed('l."category"'), categories),
    scope.cluster && oneOf('l."cluster"', scope.cluster),
  );
  const selection = permissions.seesAll && !isNarrowed(scope) ? null : await select(reader, scope, HistoryType.options);
  const lines = await (selection ? selectedLines(reader, selection, where, limit) : wholeLines(reader, where, limit));
  const samples = await samplesOf(reader, lines, selection, scope);
  return lines.flatMap(({ id, category, count, firstAt, lastAt, clusters }): FeedLine[] => {
    const items = samples.get(id) ?? [];
    const [first] = items;
    if (!first) return [];
    const revision = category === 'delivery' ? first.revision : null;
    const title = titleOf(category, first, count);
    const times = { at: iso(firstAt), lastAt: iso(lastAt) };
    return [{ id: String(id), category, title, ...times, count, clusters: clusters.sort(), revision, items }];
  });
}

async function samplesOf(
  reader: Reader,
  lines: Line[],
  selection: Selection | null,
  { cluster }: Scope,
): Promise<Map<number, HistoryItem[]>> {
  const { queries } = reader;
  const samples = new Map<number, HistoryItem[]>();
  if (lines.length === 0) return samples;
  // Named once, so that a long list of ids is not sent and read again for each line.
  const chosen = selection?.ids
    ? sql`WITH chosen AS MATERIALIZED (SELECT "id" FROM "HistorySubject" WHERE ${queries.among('"id"', selection.ids)})`
    : sql``;
  const few = (selection?.ids?.length ?? 0) <= FEW_ROWS / 50;
  const member = all(
    selection && sql`${few ? sql`r."subjectId"` : queries.unindexed('r."subjectId"')} IN (SELECT "id" FROM chosen)`,
    !selection &&
      cluster &&
      sql`EXISTS (SELECT 1 FROM "HistorySubject" s WHERE s."id" = r."subjectId" AND ${oneOf('s."cluster"', cluster)})`,
  );
  const firsts = lines.map(
    ({ id }) => sql`SELECT * FROM (SELECT r."subjectId", r."at" FROM "HistoryRow" r
      WHERE r."lineId" = ${id} AND ${member} ORDER BY r."subjectId" LIMIT ${SAMPLE}) f`,
  );
  for (const row of await fetchRows(reader, sql`${chosen} ${join(firsts, ' UNION ALL ')}`)) {
    samples.set(row.lineId ?? 0, [toItem(row), ...(samples.get(row.lineId ?? 0) ?? [])]);
  }
  return samples;
}

export async function readFeed(reader: Reader, query: FeedQuery, before?: number): Promise<Feed> {
  const range = rangeOf(query);
  const lines = await findLines(reader, query, range, query.limit + 1, before);
  const items = lines.slice(0, query.limit);
  const nextCursor = lines.length > query.limit ? (items.at(-1)?.id ?? null) : null;
  const total = before === undefined && nextCursor === null ? items.length : null;
  return { items, total, nextCursor, ...(await gapsOf(reader, query, range)) };
}

/** The rows of one line. */
export async function readLine(
  reader: Reader,
  line: number,
  scope: Scope,
  limit: number,
  offset: number,
): Promise<List<HistoryItem>> {
  const selection = await select(reader, scope, HistoryType.options);
  const from = sql`FROM "HistoryRow" r WHERE ${all(sql`r."lineId" = ${line}`, within(reader.queries, selection))}`;
  const rows = await fetchRows(
    reader,
    sql`SELECT r."subjectId", r."at" ${from} ORDER BY r."subjectId" LIMIT ${limit} OFFSET ${offset}`,
  );
  const total = await reader.queries.number(sql`SELECT COUNT(*) ${from}`);
  const nextCursor = offset + limit < total ? String(offset + limit) : null;
  return { items: rows.reverse().map(toItem), total, nextCursor };
}
