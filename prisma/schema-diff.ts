import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { PrismaLibSql } from '@prisma/adapter-libsql';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import type { Provider } from '../lib/db/migrations';
import { forProvider } from './schema-files';

type Engine = typeof import('@prisma/schema-engine-wasm');

const BINDINGS = '@prisma/schema-engine-wasm/schema_engine_bg';

/** Prisma's schema engine as WebAssembly, which unlike the native one needs no download and no server. */
async function loadEngine(): Promise<Engine> {
  const bindings = await import(BINDINGS);
  const folder = path.dirname(createRequire(import.meta.url).resolve(BINDINGS));
  const module = new WebAssembly.Module(readFileSync(path.join(folder, 'schema_engine_bg.wasm')));
  const { exports } = new WebAssembly.Instance(module, { './schema_engine_bg.js': bindings });
  bindings.__wbg_set_wasm(exports);
  (exports.__wbindgen_start as () => void)();
  return bindings;
}

let loading: Promise<Engine> | undefined;

/** The SQL that turns one schema, or an empty database, into another. */
export async function schemaDiff(provider: Provider, from: string | null, to: string): Promise<string> {
  loading ??= loadEngine();
  const { SchemaEngine } = await loading;
  const target = (schema: string) => ({
    tag: 'schemaDatamodel' as const,
    files: [{ path: 'schema.prisma', content: forProvider(schema, provider) }],
  });
  const engine = await SchemaEngine.new(
    { datamodels: [['schema.prisma', forProvider(to, provider)]] },
    () => {},
    bindMigrationAwareSqlAdapterFactory(new PrismaLibSql({ url: ':memory:' })),
  );
  const { stdout } = await engine.diff({
    from: from === null ? { tag: 'empty' } : target(from),
    to: target(to),
    script: true,
    exitCode: null,
    filters: { externalTables: [], externalEnums: [] },
  });
  // Tables go in the connection's own schema, and creating `public` needs a right that an application rarely has.
  return `${(stdout ?? '').replace(/-- CreateSchema\n.*\n/, '').trim()}\n`;
}
