import { type Queries, raw, sql } from './queries';

const TABLES = ['HistoryRow', 'HistoryBase', 'HistorySubject', 'HistoryLine'];
const SAMPLE_BYTES = 20e6;
/** A row's header and its entries in the indexes. */
const POSTGRES_OVERHEAD = 150;
/** Free pages that are left for the next writes, and that are given back in one step. */
const SPARE_PAGES = 64;

/** The space in use, not counting what deleted rows have left free. On SQLite, that of the whole database. */
export async function historyBytes(queries: Queries): Promise<number> {
  if (queries.provider === 'sqlite') {
    return queries.number(
      sql`SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`,
    );
  }
  // PostgreSQL reuses the space of deleted rows but does not shrink its files, so the live rows are sampled.
  let bytes = 0;
  for (const table of TABLES) {
    const size = await queries.number(sql`SELECT pg_relation_size(${`"${table}"`}::text::regclass)`);
    const share = Math.min(1, SAMPLE_BYTES / Math.max(size, 1));
    const sampled = await queries.number(sql`
      SELECT SUM(pg_column_size(t.*) + ${raw(String(POSTGRES_OVERHEAD))})
      FROM ${raw(`"${table}"`)} t TABLESAMPLE SYSTEM (${raw(String(share * 100))})`);
    bytes += sampled / share;
  }
  return bytes;
}

/** Shrinks SQLite's file a little; returns whether there is more to give back. */
export async function releaseSpace(queries: Queries): Promise<boolean> {
  if (queries.provider !== 'sqlite') return false;
  const free = (): Promise<number> => queries.number(sql`PRAGMA freelist_count`);
  const before = await free();
  if (before <= SPARE_PAGES) return false;
  await queries.db.$queryRaw`PRAGMA incremental_vacuum(${raw(String(SPARE_PAGES))})`;
  return (await free()) < before;
}
