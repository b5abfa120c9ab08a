import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { UserError } from '../errors/user-error';

export type Provider = 'sqlite' | 'postgresql';

export interface Applied {
  name: string;
  checksum: string;
}

export interface Migration extends Applied {
  sql: string;
}

export const MIGRATIONS_TABLE = '_headway_migrations';

export const migrationNames = (root: string): string[] =>
  readdirSync(path.join(root, 'prisma/migrations'))
    .filter((name) => /^\d{4}_\w+$/.test(name))
    .sort();

export const readMigrations = (root: string, provider: Provider): Migration[] =>
  migrationNames(root).map((name) => {
    // A checkout on Windows may have changed the line ends.
    const sql = readFileSync(path.join(root, 'prisma/migrations', name, `${provider}.sql`), 'utf8').replace(/\r/g, '');
    return { name, sql, checksum: createHash('sha256').update(sql).digest('hex') };
  });

/** The migrations that a database lacks. Refuses one that has any that this release does not know. */
export function pendingMigrations(known: Migration[], applied: Applied[], database: string): Migration[] {
  for (const { name, checksum } of applied) {
    const ours = known.find((migration) => migration.name === name);
    if (!ours) {
      throw new UserError(
        `The database ${database} is from a newer release of Headway (it has migration ${name}) and was left untouched. Upgrade Headway, or restore a backup made by this release.`,
      );
    }
    if (ours.checksum !== checksum) {
      throw new UserError(
        `The database ${database} is from another build of Headway (its migration ${name} differs) and was left untouched. Run that build, or start with an empty database.`,
      );
    }
  }
  return known.filter(({ name }) => !applied.some((each) => each.name === name));
}

/** The migrations with their entries in the ledger, to be run in one transaction. */
export const migrationScript = (pending: Migration[]): string =>
  [
    `CREATE TABLE IF NOT EXISTS "${MIGRATIONS_TABLE}" ("name" TEXT PRIMARY KEY, "checksum" TEXT NOT NULL, "appliedAt" TEXT NOT NULL);`,
    ...pending.flatMap(({ name, checksum, sql }) => [
      sql,
      `INSERT INTO "${MIGRATIONS_TABLE}" VALUES ('${name}', '${checksum}', '${new Date().toISOString()}');`,
    ]),
  ].join('\n');
