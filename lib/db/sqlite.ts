import { accessSync, constants, existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Client } from '@libsql/client';
import type { Warning } from '../api/cluster';
import { codeOf, messageOf, UserError } from '../errors/user-error';
import { PrismaClient } from './generated/sqlite/client';
import { type Migration, migrationScript, pendingMigrations, readMigrations } from './migrations';
import { OneConnection } from './sqlite-adapter';
import { claim, connectFile, explain, inspect } from './sqlite-file';
import type { Storage } from './storage';

const WAL_BYTES = 4 * 1024 * 1024;

export async function openSqlite(file: string, root: string): Promise<Storage> {
  prepareFolder(file);
  const release = await claim(file);
  let client: Client | undefined;
  try {
    const applied = await inspect(file);
    const pending = pendingMigrations(readMigrations(root, 'sqlite'), applied, file);
    // It holds sessions, so it is for its owner alone; SQLite gives the files beside it the same mode.
    if (!existsSync(file)) writeFileSync(file, '', { mode: 0o600 });
    client = connectFile(file);
    // Only an empty file can be told to give the pages of deleted rows back.
    if (applied.length === 0) await client.execute('PRAGMA auto_vacuum = INCREMENTAL');
    await client.executeMultiple(
      `PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = ${WAL_BYTES}; PRAGMA cache_size = -16000;`,
    );
    if (pending.length > 0) await migrate(client, pending);
  } catch (error) {
    client?.close();
    release();
    throw explain(file, error);
  }

  const db = new PrismaClient({
    adapter: new OneConnection(client),
    // Any other format takes a stack trace for every query.
    errorFormat: 'minimal',
    transactionOptions: { maxWait: 30_000, timeout: 60_000 },
  });
  const { ino } = statSync(file);
  return {
    db,
    provider: 'sqlite',
    location: file,
    leadership: { isWriter: () => true, isFollower: () => false, subscribe: () => () => {} },
    peers: { send: () => {}, subscribe: () => () => {} },
    notices: () => (statSync(file, { throwIfNoEntry: false })?.ino === ino ? [] : [REMOVED]),
    async close() {
      // The file is then complete by itself. With the disk full that fails, and the next start reads the log instead.
      await db.$queryRaw`PRAGMA wal_checkpoint(TRUNCATE)`.catch(() => {});
      await db.$disconnect();
      release();
    },
  };
}

const REMOVED: Warning = {
  code: 'database-absent',
  summary: 'The database file was removed or replaced. What is recorded from now on is lost when Headway restarts.',
};

function prepareFolder(file: string): void {
  const folder = path.dirname(file);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    if (existsSync(file)) accessSync(file, constants.R_OK | constants.W_OK);
  } catch (error) {
    const why = ['EEXIST', 'ENOTDIR'].includes(codeOf(error) ?? '') ? 'a file is in its way' : messageOf(error);
    throw new UserError(`The data folder ${folder} is not writable (${why}). Choose another with --data-dir.`);
  }
}

/** Prisma changes a column by rebuilding its table, during which foreign keys must not cascade. */
const migrate = (client: Client, pending: Migration[]): Promise<void> =>
  client.executeMultiple(
    `PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE; ${migrationScript(pending)} COMMIT; PRAGMA foreign_keys = ON;`,
  );
