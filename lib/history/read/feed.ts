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
import { all, join, oneOf, type Sql, sql } from '../../db/sql';
import { iso } from '../../formats/time';
import { LINES_PER_MS, MAX_LINE_MS } from '../record/feed-lines';
import { titleOf } from './feed-title';
import { fetchRows, toItem } from './fetch-rows';
import { gapsOf } from './gaps';
import { type Range, rangeOf } from './period';
import { FEW_ROWS } from './search-rows';
import { isNarrowed, type Reader, type Scope, type Selection, select, within } from './select-subjects';

const SAMPLE = 3;
/** Lines, and rows behind them, that are looked at between two turns of the event loop. */
const SCAN = { lines: 200, rows: 10_000 };

interface Line {
  id: number;
  category: FeedCategory;
  count: number;
  firstAt: number;
  lastAt: number;
  clusters: string[];
}

type Part = [line: number, cluster: string, category: FeedCategory, count: number, firstAt: number, lastAt: number];
const PART = ['line', 'cluster', 'category', 'count', 'firstAt', 'lastAt'];

function merge(parts: Part[]): Line[] {
  const lines = new Map<number, Line>();
  for (const [id, cluster, category, count, firstAt, lastAt] of parts) {
    const line = lines.get(id) ?? { id, category, count: 0, firstAt, lastAt, clusters: [] };
    line.count += count;
    line.firstAt = Math.min(line.firstAt, firstAt);
    line.lastAt = Math.max(line.lastAt, lastAt);
    line.clusters.push(cluster);
    lines.set(id, line);
  }
  return [...lines.values()].sort((a, b) => b.id - a.id);
}

/** The newest lines as they are stored, with all their rows counted. */
async function wholeLines({ queries }: Reader, where: Sql, limit: number): Promise<Line[]> {
  const ids = sql`SELECT DISTINCT l."line" FROM "HistoryLine" l WHERE ${where} ORDER BY l."line" DESC LIMIT ${limit}`;
  return merge(
    await queries.tuples<Part>(PART, sql`SELECT l.* FROM "HistoryLine" l WHERE ${where} AND l."line" IN (${ids})`),
  );
}

/** Lines counted again, from only those of their rows that match. Without `exactTimes` only an index is read. */
async function recount({ queries }: Reader, rows: Sql, where: Sql, exactTimes = false): Promise<Line[]> {
  const times = exactTimes ? sql`, MIN(r."at") AS "firstAt", MAX(r."at") AS "lastAt"` : sql``;
  const timed = exactTimes ? sql`g` : sql`l`;
  return merge(
    await queries.tuples<Part>(
      PART,
      sql`SELECT g."line", g."cluster", l."category", g."count", ${timed}."firstAt", ${timed}."lastAt" FROM (
          SELECT r."line", s."cluster", COUNT(*) AS "count" ${times}
          FROM "HistoryRow" r CROSS JOIN "HistorySubject" s WHERE s."id" = r."subjectId" AND ${rows} GROUP BY r."line", s."cluster"
        ) g CROSS JOIN "HistoryLine" l WHERE l."line" = g."line" AND l."cluster" = g."cluster" AND ${where}`,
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
      if (some.length > 0) found.push(...(await recount(reader, all(oneOf('r."line"', some), members), where)));
    }
    if (lines.length === taken && taken < SCAN.lines) break;
    below = sql`l."line" < ${batch.at(-1)?.id}`;
  }
  return found.sort((a, b) => b.id - a.id).slice(0, limit);
}

/** The newest lines that began before `before` and overlap the range. */
export async function findLines(
  reader: Reader,
  scope: Scope & Pick<FeedQuery, 'category'>,
  range: Range,
  limit: number,
  before = Number.MAX_SAFE_INTEGER,
): Promise<FeedLine[]> {
  const { queries, permissions } = reader;
  const categories = scope.category ?? FeedCategory.options.filter((each) => each !== 'warning');
  const where = all(
    sql`l."line" >= ${(range.from - MAX_LINE_MS) * LINES_PER_MS} AND l."line" < ${Math.min(before, (range.to + 1) * LINES_PER_MS)}`,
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
    return [
      {
        id: String(id),
        category,
        title,
        at: iso(firstAt),
        lastAt: iso(lastAt),
        count,
        clusters: clusters.sort(),
        revision,
        items,
      },
    ];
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
      WHERE r."line" = ${id} AND ${member} ORDER BY r."subjectId" LIMIT ${SAMPLE}) f`,
  );
  for (const row of await fetchRows(reader, sql`${chosen} ${join(firsts, ' UNION ALL ')}`)) {
    samples.set(row.line ?? 0, [toItem(row), ...(samples.get(row.line ?? 0) ?? [])]);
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
  const from = sql`FROM "HistoryRow" r WHERE ${all(sql`r."line" = ${line}`, within(reader.queries, selection))}`;
  const rows = await fetchRows(
    reader,
    sql`SELECT r."subjectId", r."at" ${from} ORDER BY r."subjectId" LIMIT ${limit} OFFSET ${offset}`,
  );
  const total = await reader.queries.number(sql`SELECT COUNT(*) ${from}`);
  return {
    items: rows.reverse().map(toItem),
    total,
    nextCursor: offset + limit < total ? String(offset + limit) : null,
  };
}
