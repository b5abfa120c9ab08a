import { join, oneOf, type Queries, type Sql, sql } from '../../db/sql';
import { storable } from '../../db/storable-text';
import type { QueuedRow, RowUpdate } from '../record/write-queue';
import { UNLISTED_EVENTS } from '../subject';
import { encodeState } from './state-codec';

interface Stored {
  id: number;
  base: unknown;
  endedAt: number | null;
}

const values = (rows: unknown[][]): Sql => join(rows.map((row) => sql`(${join(row)})`));
const text = (value: string | null | undefined): string | null => storable(value ?? null);

export async function insertRows(queries: Queries, rows: QueuedRow[]): Promise<void> {
  if (rows.length === 0) return;
  const subjects = await storeSubjects(queries, rows);
  const tuples = rows.map((row) => {
    const { id, base } = subjects.get(row.key) as Stored;
    const columns = { message: text(row.message), revision: text(row.revision) };
    return [
      ...[id, row.at, row.event, row.previous ?? null, text(row.uid), text(row.reason), text(row.cause)],
      ...[columns.message, columns.revision, row.newRevision ?? false, text(row.actor), text(row.note)],
      ...[row.since ?? null, row.gapFrom ?? null, row.count ?? 1, row.lastAt ?? row.at, row.line],
      row.state && encodeState(base, row.state, columns),
    ];
  });
  await queries.db.$executeRaw`
    INSERT INTO "HistoryRow" ("subjectId", "at", "event", "previous", "uid", "reason", "cause", "message", "revision",
      "newRevision", "actor", "note", "since", "gapFrom", "count", "lastAt", "line", "state")
    VALUES ${values(tuples)} ON CONFLICT DO NOTHING`;
  await carryOver(queries, rows, subjects);
  await updateSubjects(queries, rows, subjects);
  await extendLines(queries, rows);
}

/** Finds the subjects of these rows, and makes those that are new, each with its first state as its base. */
async function storeSubjects(queries: Queries, rows: QueuedRow[]): Promise<Map<string, Stored>> {
  const wanted = new Map(rows.map(({ key, subject }) => [key, subject]));
  const found = await queries.tuples<[string, number, number | null, string | null]>(
    ['key', 'id', 'endedAt', 'state'],
    sql`SELECT s."key", s."id", s."endedAt", b."state" FROM "HistorySubject" s
      LEFT JOIN "HistoryBase" b ON b."subjectId" = s."id" WHERE ${oneOf('s."key"', [...wanted.keys()])}`,
  );
  const subjects = new Map<string, Stored>();
  for (const [key, id, endedAt, base] of found) subjects.set(key, { id, endedAt, base: base && JSON.parse(base) });

  const missing = [...wanted].filter(([key]) => !subjects.has(key));
  if (missing.length > 0) {
    const tuples = missing.map(([key, s]) => [key, s.track, s.cluster, s.kind, s.namespace, s.name, s.facet].map(text));
    const made = await queries.rows<{ id: number; key: string }>(sql`
      INSERT INTO "HistorySubject" ("key", "track", "cluster", "kind", "namespace", "name", "facet")
      VALUES ${values(tuples)} RETURNING "id", "key"`);
    for (const { id, key } of made) subjects.set(key, { id, endedAt: null, base: null });
  }

  const bases: unknown[][] = [];
  for (const { key, state } of rows) {
    const subject = subjects.get(key) as Stored;
    if (subject.base || !state) continue;
    subject.base = state;
    bases.push([subject.id, JSON.stringify(state)]);
  }
  if (bases.length > 0)
    await queries.db.$executeRaw`INSERT INTO "HistoryBase" ("subjectId", "state") VALUES ${values(bases)}`;
  return subjects;
}

/** An object that left our sight keeps its last state, to be compared with when it comes back. */
async function carryOver(queries: Queries, rows: QueuedRow[], subjects: Map<string, Stored>): Promise<void> {
  const lost = rows.filter(({ event, subject }) => event === 'unseen' && subject.track === 'change');
  if (lost.length === 0) return;
  const keys = lost.map(({ key, at }): [number, number] => [(subjects.get(key) as Stored).id, at]);
  await queries.db.$executeRaw`
    UPDATE "HistoryRow" AS r SET ("state", "message", "revision") = (SELECT x."state", x."message", x."revision"
      FROM "HistoryRow" x WHERE x."subjectId" = r."subjectId" AND x."at" < r."at" ORDER BY x."at" DESC LIMIT 1)
    WHERE ("subjectId", "at") IN (${queries.pairs('subjectId', 'at', keys)})`;
}

async function updateSubjects(queries: Queries, rows: QueuedRow[], subjects: Map<string, Stored>): Promise<void> {
  const changes = new Map<Stored, { listed: number; endedAt: number | null }>();
  for (const { key, event, state, at } of rows) {
    const subject = subjects.get(key) as Stored;
    const listed = (changes.get(subject)?.listed ?? 0) + (UNLISTED_EVENTS.includes(event) ? 0 : 1);
    changes.set(subject, { listed, endedAt: state && event !== 'unseen' ? null : at });
  }
  const tuples = [...changes]
    .filter(([subject, { listed, endedAt }]) => listed > 0 || endedAt !== subject.endedAt)
    .map(([{ id }, { listed, endedAt }]) => [integer(id), integer(listed), float(endedAt)]);
  if (tuples.length === 0) return;
  await queries.db.$executeRaw`
    UPDATE "HistorySubject" SET "listed" = "listed" + v.column2, "endedAt" = v.column3
    FROM (VALUES ${values(tuples)}) v WHERE "id" = v.column1`;
}

async function extendLines(queries: Queries, rows: QueuedRow[]): Promise<void> {
  const parts = new Map<string, [number, string, string, count: number, firstAt: number, lastAt: number]>();
  for (const { line, feedGroup, subject, at } of rows) {
    if (line === null || !feedGroup) continue;
    const key = `${line} ${subject.cluster}`;
    const [, , , count = 0, firstAt = at, lastAt = at] = parts.get(key) ?? [];
    parts.set(key, [line, subject.cluster, feedGroup.category, count + 1, Math.min(firstAt, at), Math.max(lastAt, at)]);
  }
  if (parts.size === 0) return;
  await queries.db.$executeRaw`
    INSERT INTO "HistoryLine" ("line", "cluster", "category", "count", "firstAt", "lastAt") VALUES ${values([...parts.values()])}
    ON CONFLICT ("line", "cluster") DO UPDATE SET "count" = "HistoryLine"."count" + excluded."count",
      "lastAt" = ${queries.pick('MAX', 'GREATEST')}("HistoryLine"."lastAt", excluded."lastAt")`;
}

export async function updateRows(queries: Queries, updates: RowUpdate[]): Promise<void> {
  if (updates.length === 0) return;
  const tuples = updates.map(({ key, at, count, lastAt, cause, note }) => [
    sql`(SELECT "id" FROM "HistorySubject" WHERE "key" = ${key})`,
    ...[float(at), integer(count), float(lastAt), text(cause), text(note)],
  ]);
  await queries.db.$executeRaw`
    UPDATE "HistoryRow" SET "count" = v.column3, "lastAt" = v.column4,
      "cause" = COALESCE(v.column5, "cause"), "note" = COALESCE(v.column6, "note")
    FROM (VALUES ${values(tuples)}) v WHERE "subjectId" = v.column1 AND "at" = v.column2`;
}

/** In a bare list of values, PostgreSQL takes every parameter for text. */
const integer = (value: number): Sql => sql`CAST(${value} AS INTEGER)`;
const float = (value: number | null): Sql => sql`CAST(${value} AS DOUBLE PRECISION)`;
