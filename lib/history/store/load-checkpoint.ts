import { DAY } from '../../formats/time';
import type { StoredGap } from '../record/write-queue';
import { UNLISTED_EVENTS } from '../subject';
import { type Columns, oneOf, type Queries, sql } from './queries';
import { type SubjectState, statesAt } from './read-states';
import { SUBJECT_TYPES } from './state-formats';

/** A subject's last row, and its last listed one. */
export type LatestRow = SubjectState & { listed: Pick<Columns, 'at' | 'count' | 'lastAt' | 'since'> | undefined };

/** Where the last writer stopped. */
export interface Checkpoint {
  latest: LatestRow[];
  openGaps: StoredGap[];
  aliveAt: number;
  lastLineId: number;
}

export async function loadCheckpoint(queries: Queries, now: number): Promise<Checkpoint> {
  const aliveAt = (await queries.db.historyWriter.findFirst())?.aliveAt ?? now;
  const latest: LatestRow[] = [];
  const current = sql`(r."patch" IS NOT NULL OR (s."type" IN ('action', 'warning') AND r."lastAt" > ${aliveAt - 7 * DAY}))`;
  for await (const chunk of statesAt(queries, Number.MAX_SAFE_INTEGER, SUBJECT_TYPES, current)) {
    const ids = chunk.map(({ id }) => id);
    const rows = await queries.select(
      ['subjectId', 'at', 'count', 'lastAt', 'since'],
      sql`SELECT r.* FROM "HistorySubject" s CROSS JOIN "HistoryRow" r
        WHERE ${queries.among('s."id"', ids)} AND r."subjectId" = s."id" AND r."at" = (
          SELECT x."at" FROM "HistoryRow" x WHERE x."subjectId" = s."id" AND NOT ${oneOf('x."event"', UNLISTED_EVENTS)}
          ORDER BY x."at" DESC LIMIT 1)`,
    );
    const listed = new Map(rows.map(({ subjectId, ...row }) => [subjectId, row]));
    for (const state of chunk) latest.push(Object.assign(state, { listed: listed.get(state.id) }));
  }
  const openGaps = (await queries.db.historyGap.findMany({ where: { to: null } })) as StoredGap[];
  // Retention can leave a line without its rows, and a row without its line.
  const lastLineId = await queries.number(sql`SELECT MAX("id") FROM (
    SELECT MAX("lineId") AS "id" FROM "HistoryLine" UNION SELECT MAX("lineId") FROM "HistoryRow") t`);
  return { latest, openGaps, aliveAt, lastLineId };
}
