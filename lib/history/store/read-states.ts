import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { all, oneOf, type Queries, type Sql, sql } from '../../db/sql';
import type { RowEvent, Subject, SubjectType } from '../subject';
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
    await yieldToEventLoop();
  }
}

export interface SubjectState {
  id: number;
  subject: Subject;
  at: number;
  event: RowEvent;
  state: object | null;
}

type Head = [
  number,
  SubjectType,
  string,
  string,
  string,
  string,
  string,
  number,
  RowEvent,
  string | null,
  string | null,
];

const HEAD =
  's."id", s."track", s."cluster", s."kind", s."namespace", s."name", s."facet", r."at", r."event", r."message", r."revision"';

/** Subjects' first states, by id. None ever changes, so a reader of several moments may keep them. */
export type Bases = Map<number, unknown>;

/** Two texts for each row. They cross as the lines of one, so that JSON is not escaped and parsed twice. */
async function textPairs(queries: Queries, first: Sql, second: Sql, from: Sql): Promise<[string, string][]> {
  const newline = queries.pick('char(10)', 'chr(10)');
  const [found] = await queries.rows<{ text: string | null }>(
    sql`SELECT string_agg(${first} || ${newline} || COALESCE(${second}, ''), ${newline}) AS text FROM ${from}`,
  );
  const lines = found?.text?.split('\n') ?? [];
  return Array.from({ length: lines.length / 2 }, (_, i) => [lines[2 * i] as string, lines[2 * i + 1] as string]);
}

async function addBases(queries: Queries, ids: number[], bases: Bases): Promise<void> {
  const wanted = ids.filter((id) => !bases.has(id));
  if (wanted.length === 0) return;
  const from = sql`"HistoryBase" WHERE ${queries.among('"subjectId"', wanted)}`;
  for (const [id, state] of await textPairs(queries, sql`CAST("subjectId" AS TEXT)`, sql`"state"`, from))
    bases.set(Number(id), JSON.parse(state));
}

/** The state of each subject of these tracks at a moment, a chunk at a time. Only a state's top level is its own. */
export async function* statesAt(
  queries: Queries,
  at: number,
  types: SubjectType[],
  where: Sql,
  kept?: Bases,
): AsyncGenerator<SubjectState[]> {
  const head = queries.pick(`json_array(${HEAD})`, `json_build_array(${HEAD})::text`);
  for await (const chunk of subjectChunks(queries)) {
    const from = sql`"HistorySubject" s CROSS JOIN "HistoryRow" r WHERE ${all(chunk, oneOf('s."track"', types), where, rowAt(at))}`;
    const pairs = await textPairs(queries, head, sql`r."state"`, from);
    const rows = pairs.map(([text, patch]) => ({ head: JSON.parse(text) as Head, patch }));
    const bases = kept ?? new Map();
    await addBases(
      queries,
      rows.flatMap(({ head: [id], patch }) => (patch ? id : [])),
      bases,
    );
    yield rows.map(
      ({ head: [id, track, cluster, kind, namespace, name, facet, since, event, message, revision], patch }) => {
        const base = bases.get(id);
        const state = base && patch ? (decodeState(base, patch, { message, revision }) as object) : null;
        return { id, subject: { track, cluster, kind, namespace, name, facet }, at: since, event, state };
      },
    );
  }
}
