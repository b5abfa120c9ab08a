import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { UserError } from '../errors/user-error';
import { lastLineOf } from './describe-failure';
import type { DatabaseAddress } from './open';
import type { Db } from './storage';

async function connect(address: DatabaseAddress): Promise<Db> {
  if (address.provider === 'postgresql') {
    const [{ PrismaPg }, { PrismaClient }] = await Promise.all([
      import('@prisma/adapter-pg'),
      import('./generated/postgresql/client'),
    ]);
    const config = { connectionString: address.url.href, connectionTimeoutMillis: 5000 };
    const probe = new PrismaClient({ adapter: new PrismaPg(config) });
    const rows = await probe.$queryRaw<{ name: string }[]>`SELECT current_schema()::text AS name`.finally(() =>
      probe.$disconnect(),
    );
    return new PrismaClient({ adapter: new PrismaPg(config, { schema: rows[0]?.name }) }) as unknown as Db;
  }
  if (!existsSync(address.file)) {
    throw new UserError(
      `There is no database at ${address.file}. Give the server's --data-dir, or start it once first.`,
    );
  }
  const [{ PrismaLibSql }, { PrismaClient }] = await Promise.all([
    import('@prisma/adapter-libsql'),
    import('./generated/sqlite/client'),
  ]);
  return new PrismaClient({ adapter: new PrismaLibSql({ url: pathToFileURL(address.file).href, timeout: 10_000 }) });
}

/** For a command's few small writes while a server may be running. Takes no lock, and does not migrate. */
export async function withDatabase<T>(address: DatabaseAddress, work: (db: Db) => Promise<T>): Promise<T> {
  let db: Db | undefined;
  try {
    db = await connect(address);
    return await work(db);
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`Cannot use the database: ${lastLineOf(error)}`);
  } finally {
    await db?.$disconnect();
  }
}
