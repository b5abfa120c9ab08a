import { all, oneOf, type Queries, sql } from '../../db/sql';
import { DAY } from '../../formats/time';
import { BACKDATING_MS, LINES_PER_MS, type TakenLines } from '../record/feed-lines';
import type { StoredGap } from '../record/write-queue';
import { type SubjectType, UNLISTED_EVENTS } from '../subject';
import { type SubjectState, statesAt } from './read-states';

/** A subject's last row, and its last listed one. */
export interface LatestRow extends SubjectState {
  listed: { at: number; count: number; lastAt: number; since: number | null } | undefined;
}

/** Where the last writer stopped. */
export interface Checkpoint {
  latest: LatestRow[];
  openGaps: StoredGap[];
  aliveAt: number;
  lines: TakenLines;
}

const TYPES: SubjectType[] = ['change', 'outage', 'deletion', 'leftover', 'removal', 'incident', 'action', 'warning'];
const END_OF_TIME = Number.MAX_SAFE_INTEGER;

export async function loadCheckpoint(queries: Queries, now: number): Promise<Checkpoint> {
  const aliveAt = (await queries.db.historyWriter.findFirst())?.aliveAt ?? now;
  const latest: LatestRow[] = [];
  const current = sql`(r."state" IS NOT NULL OR (s."track" IN ('action', 'warning') AND r."lastAt" > ${aliveAt - 7 * DAY}))`;
  for await (const chunk of statesAt(queries, END_OF_TIME, TYPES, current)) {
    const ids = chunk.map(({ id }) => id);
    const rows = await queries.tuples<[number, number, number, number, number | null]>(
      ['subjectId', 'at', 'count', 'lastAt', 'since'],
      sql`SELECT r."subjectId", r."at", r."count", r."lastAt", r."since" FROM "HistorySubject" s CROSS JOIN "HistoryRow" r
        WHERE ${all(queries.among('s."id"', ids))} AND r."subjectId" = s."id" AND r."at" = (
          SELECT x."at" FROM "HistoryRow" x WHERE x."subjectId" = s."id" AND NOT ${oneOf('x."event"', UNLISTED_EVENTS)}
          ORDER BY x."at" DESC LIMIT 1)`,
    );
    const listed = new Map(rows.map(([id, at, count, lastAt, since]) => [id, { at, count, lastAt, since }]));
    for (const standing of chunk) latest.push({ ...standing, listed: listed.get(standing.id) });
  }
  const openGaps = (await queries.db.historyGap.findMany({ where: { to: null } })) as StoredGap[];
  const since = now - BACKDATING_MS;
  const lines = await queries.tuples<[number]>(
    ['line'],
    sql`SELECT DISTINCT "line" FROM "HistoryLine" WHERE "line" >= ${since * LINES_PER_MS}`,
  );
  return { latest, openGaps, aliveAt, lines: { since, ids: lines.flat() } };
}
