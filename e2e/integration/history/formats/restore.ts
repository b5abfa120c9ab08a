import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { connectFile } from '../../../../lib/db/sqlite-file';
import { type Postgres, query } from '../../../lab/postgres';
import { scratchDir, serveInProcess } from '../../../support/headway';

export type Database = { dataDir: string; databaseUrl?: string };

/** Such as `0001_initial.sqlite`. */
export const STORED = readdirSync(import.meta.dirname).flatMap((file) => /^(.+)\.dump\.gz$/.exec(file)?.[1] ?? []);

const read = (file: string): Buffer => gunzipSync(readFileSync(path.join(import.meta.dirname, file)));

export const answersOf = (stored: string) => JSON.parse(String(read(`${stored}.answers.gz`)));

/** A fresh copy, not yet migrated. */
export async function restore(stored: string, postgres: Postgres): Promise<Database> {
  const [dataDir, dump] = [scratchDir(), read(`${stored}.dump.gz`)];
  if (stored.endsWith('.sqlite')) {
    writeFileSync(path.join(dataDir, 'headway.db'), dump);
    return { dataDir };
  }
  const databaseUrl = await postgres.create();
  await query(databaseUrl, String(dump));
  return { dataDir, databaseUrl };
}

/** Runs SQL without migrating first. */
export async function execute({ dataDir, databaseUrl }: Database, sql: string): Promise<object[]> {
  if (databaseUrl) return query(databaseUrl, sql);
  const client = connectFile(path.join(dataDir, 'headway.db'));
  const { rows } = await client.execute(sql).finally(() => client.close());
  return rows.map((row) => ({ ...row }));
}

/** The server on a database, with no clusters unless `flags` name a kubeconfig. */
export function serve({ dataDir, databaseUrl }: Database, flags = {}) {
  const kubeconfig = path.join(scratchDir(), 'kubeconfig');
  writeFileSync(kubeconfig, 'apiVersion: v1\nkind: Config\n');
  return serveInProcess({ dataDir, kubeconfig: [kubeconfig], ...flags }, {}, { DATABASE_URL: databaseUrl });
}

/**
 * Enlarges a database of the first release: `fleets` more copies of its objects, and then `repeats` later copies of
 * each change. First states are not repeated, as their patches are empty.
 */
export async function enlarge(database: Database, fleets: number, repeats: number): Promise<void> {
  const copies = (count: number) =>
    `WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < ${count})`;
  const rows = (id: string, shift: string) => `SELECT ${id}, "at" + ${shift}, "event", "previous", "uid", "reason",
    "cause", "message", "revision", "newRevision", "actor", "note", "since", "gapFrom", "count", "lastAt" + ${shift},
    "line" + 100.0 * ${shift}, "state" FROM c CROSS JOIN "HistoryRow"`;
  const objects = `IN (SELECT "id" FROM "HistorySubject" WHERE "track" = 'change' AND "id" < 1000)`;
  const statements = [
    `INSERT INTO "HistorySubject" ${copies(fleets)} SELECT "id" + n * 1000, "key" || n, "track", "cluster", "kind",
      "namespace", "name" || n, "facet", "listed", "endedAt" FROM c CROSS JOIN "HistorySubject" WHERE "id" ${objects}`,
    `INSERT INTO "HistoryBase" ${copies(fleets)} SELECT "subjectId" + n * 1000, "state" FROM c CROSS JOIN "HistoryBase"
      WHERE "subjectId" ${objects}`,
    `INSERT INTO "HistoryRow" ${copies(fleets)} ${rows('"subjectId" + n * 1000', '0')} WHERE "subjectId" ${objects}`,
    `INSERT INTO "HistoryRow" ${copies(repeats)} ${rows('"subjectId"', 'n * 3600000.0')} WHERE LENGTH("state") > 100 ORDER BY 2, 1`,
  ];
  for (const statement of statements) await execute(database, statement);
}
