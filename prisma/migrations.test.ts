import { createClient } from '@libsql/client';
import { expect, it } from 'vitest';
import { readMigrations } from '../lib/db/migrations';
import { schemaDiff } from './schema-diff';
import { ROOT, readSchema } from './schema-files';

async function shapeAfter(script: string): Promise<string[]> {
  const client = createClient({ url: ':memory:' });
  await client.executeMultiple(script);
  const { rows } = await client.execute(`
    SELECT json_array(t.name, c.name, c.type, c."notnull", c.dflt_value, c.pk) AS part
      FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'
    UNION SELECT json_array(t.name, k."from", k."table", k."to", k.on_delete)
      FROM sqlite_master t, pragma_foreign_key_list(t.name) k WHERE t.type = 'table'
    UNION SELECT sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL ORDER BY 1`);
  client.close();
  return rows.map(({ part }) => String(part));
}

it('migrates SQLite to what the schema says (`npm run db:migration` after a change)', async () => {
  const migrated = await shapeAfter(
    readMigrations(ROOT, 'sqlite')
      .map(({ sql }) => sql)
      .join('\n'),
  );
  expect(migrated.join()).toContain('HistoryRow');
  expect(migrated).toEqual(await shapeAfter(await schemaDiff('sqlite', null, readSchema())));
});

it('can write the next migration for both databases', async () => {
  const [from, to] = [readSchema(), readSchema().replace('model HistoryGap {', '$&\n  note String?')];
  for (const provider of ['sqlite', 'postgresql'] as const) {
    expect(await schemaDiff(provider, from, to)).toMatch(
      /^-- AlterTable\nALTER TABLE "HistoryGap" ADD COLUMN +"note" TEXT;\n$/,
    );
  }
});
