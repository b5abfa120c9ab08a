import { setImmediate as breathe } from 'node:timers/promises';
import { all, oneOf, type Queries, type Sql, sql } from '../../db/sql';
import type { Event, Subject, Track } from '../subject';
import { decodeState } from './state-codec';

/** Subjects read between two turns of the event loop. */
const CHUNK = 1000;

/** The row of subject `s` that stands at a moment, as `r`: one seek, however many rows there are. */
export const rowAt = (at: number): Sql =>
  sql`r."subjectId" = s."id" AND r."at" = (SELECT MAX(x."at") FROM "HistoryRow" x WHERE x."subjectId" = s."id" AND x."at" <= ${at})`;

export const notEndedBy = (at: number): Sql => sql`(s."endedAt" IS NULL OR s."endedAt" > ${at})`;

/** Conditions on `s."id"` that together cover every subject, each few enough to read without stalling a request. */
export async function* subjectChunks(queries: Queries, size = CHUNK): AsyncGenerator<Sql> {
  for (let after = 0; ; ) {
    const last = await queries.number(
      sql`SELECT MAX("id") FROM (SELECT "id" FROM "HistorySubject" WHERE "id" > ${after} ORDER BY "id" LIMIT ${size}) t`,
    );
    if (last === 0) return;
    yield sql`s."id" > ${after} AND s."id" <= ${last}`;
    after = last;
    await breathe();
  }
}

export interface Standing {
  id: number;
  subject: Subject;
  at: number;
  event: Event;
  state: object | null;
}

type Head = [number, Track, string, string, string, string, string, number, Event, string | null, string | null];

const HEAD =
  's."id", s."track", s."cluster", s."kind", s."namespace", s."name", s."facet", r."at", r."event", r."message", r."revision"';

/** The state of each subject of these tracks at a moment, a chunk at a time. */
export async function* standingAt(
  queries: Queries,
  at: number,
  tracks: Track[],
  where: Sql,
): AsyncGenerator<Standing[]> {
  const head = queries.pick(`json_array(${HEAD})`, `json_build_array(${HEAD})::text`);
  const newline = queries.pick('char(10)', 'chr(10)');
  for await (const chunk of subjectChunks(queries)) {
    // One text of three lines for each subject, so that the states are not escaped and parsed twice.
    const [found] = await queries.rows<{ text: string | null }>(sql`
      SELECT string_agg(${head} || ${newline} || COALESCE(b."state", '') || ${newline} || COALESCE(r."state", ''), ${newline}) AS text
      FROM "HistorySubject" s CROSS JOIN "HistoryRow" r LEFT JOIN "HistoryBase" b ON b."subjectId" = r."subjectId"
      WHERE ${all(chunk, oneOf('s."track"', tracks), where, rowAt(at))}`);
    const lines = found?.text?.split('\n') ?? [];
    const standing: Standing[] = [];
    for (let i = 0; i < lines.length; i += 3) {
      const [id, track, cluster, kind, namespace, name, facet, since, event, message, revision]: Head = JSON.parse(
        lines[i] as string,
      );
      const [base, patch] = [lines[i + 1], lines[i + 2]];
      const state = base && patch ? (decodeState(base, patch, { message, revision }) as object) : null;
      standing.push({ id, subject: { track, cluster, kind, namespace, name, facet }, at: since, event, state });
    }
    yield standing;
  }
}
