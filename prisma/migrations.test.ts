import { createClient } from '@libsql/client';
import { expect, it } from 'vitest';
import { connectFile } from '../lib/db/sqlite-file';
import { temporaryStorage } from '../lib/db/temporary-storage';
import { schemaDiff } from './schema-diff';
import { readSchema } from './schema-files';

async function shapeOf(client: ReturnType<typeof createClient>): Promise<string[]> {
  const { rows } = await client.execute(`
    SELECT json_array(t.name, c.name, c.type, c."notnull", c.dflt_value, c.pk) AS part
      FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'
    UNION SELECT json_array(t.name, k."from", k."table", k."to", k.on_delete)
      FROM sqlite_master t, pragma_foreign_key_list(t.name) k WHERE t.type = 'table'
    UNION SELECT sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL ORDER BY 1`);
  client.close();
  return rows.map(({ part }) => String(part)).filter((part) => !part.includes('_headway_migrations'));
}

it('migrates SQLite to what the schema says (`npm run db:migration` after a change)', async () => {
  const storage = await temporaryStorage();
  const migrated = await shapeOf(connectFile(storage.location));
  await storage.close();
  const direct = createClient({ url: ':memory:' });
  await direct.executeMultiple(await schemaDiff('sqlite', null, readSchema()));
  expect(migrated.join()).toContain('HistoryRow');
  expect(migrated).toEqual(await shapeOf(direct));
});

it('can write the next migration for both databases', async () => {
  const [from, to] = [readSchema(), readSchema().replace('model HistoryGap {', '$&\n  note String?')];
  for (const provider of ['sqlite', 'postgresql'] as const) {
    expect(await schemaDiff(provider, from, to)).toMatch(
      /^-- AlterTable\nALTER TABLE "HistoryGap" ADD COLUMN +"note" TEXT;\n$/,
    );
  }
});
