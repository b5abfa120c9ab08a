import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { messageOf, UserError } from '../errors/user-error';
import type { DatabaseAddress } from './open';
import type { Db } from './storage';

async function connect(place: DatabaseAddress): Promise<Db> {
  if (place.provider === 'postgresql') {
    const [{ PrismaPg }, { PrismaClient }] = await Promise.all([
      import('@prisma/adapter-pg'),
      import('./generated/postgresql/client'),
    ]);
    const config = { connectionString: place.url.href, connectionTimeoutMillis: 5000 };
    const probe = new PrismaClient({ adapter: new PrismaPg(config) });
    const rows = await probe.$queryRaw<{ name: string }[]>`SELECT current_schema()::text AS name`.finally(() =>
      probe.$disconnect(),
    );
    return new PrismaClient({ adapter: new PrismaPg(config, { schema: rows[0]?.name }) }) as unknown as Db;
  }
  if (!existsSync(place.file)) {
    throw new UserError(`There is no database at ${place.file}. Give the server's --data-dir, or start it once first.`);
  }
  const [{ PrismaLibSql }, { PrismaClient }] = await Promise.all([
    import('@prisma/adapter-libsql'),
    import('./generated/sqlite/client'),
  ]);
  return new PrismaClient({ adapter: new PrismaLibSql({ url: pathToFileURL(place.file).href, timeout: 10_000 }) });
}

/** For a command's few small writes while a server may be running: it claims, migrates and leads nothing. */
export async function withDatabase<T>(place: DatabaseAddress, work: (db: Db) => Promise<T>): Promise<T> {
  let db: Db | undefined;
  try {
    db = await connect(place);
    return await work(db);
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`Cannot use the database: ${messageOf(error).trim().split('\n').at(-1)}`);
  } finally {
    await db?.$disconnect();
  }
}
