/**
 * `npm run db:migration -- NAME` adds a migration from the last one's schema to prisma/schema.
 * Without a name it rewrites the last one, SQL edited by hand included, which is right only until that is released.
 */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { migrationNames } from '../lib/db/migrations';
import { schemaDiff } from './schema-diff';
import { PROVIDERS, ROOT, readSchema } from './schema-files';
import './generate';

const fileOf = (migration: string, file: string): string => path.join(ROOT, 'prisma/migrations', migration, file);

const [purpose] = process.argv.slice(2);
if (purpose !== undefined && !/^[a-z0-9_]+$/.test(purpose)) throw new Error('Name the migration like add_notes.');

const names = migrationNames(ROOT);
if (purpose || names.length === 0) names.push(`${String(names.length + 1).padStart(4, '0')}_${purpose ?? 'initial'}`);
const [name = '', before] = names.toReversed();

const from = before === undefined ? null : readFileSync(fileOf(before, 'schema.snapshot'), 'utf8');
const to = readSchema();
const scripts = await Promise.all(PROVIDERS.map(async (each) => [each, await schemaDiff(each, from, to)] as const));
mkdirSync(fileOf(name, ''), { recursive: true });
for (const [provider, sql] of scripts) writeFileSync(fileOf(name, `${provider}.sql`), sql);
writeFileSync(fileOf(name, 'schema.snapshot'), to.replace(/^\s*\/\/.*\n/gm, ''));
console.log(`Wrote prisma/migrations/${name}.`);
