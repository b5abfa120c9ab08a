import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Provider } from '../lib/db/migrations';

export const ROOT = path.resolve(import.meta.dirname, '..');
export const PROVIDERS: Provider[] = ['sqlite', 'postgresql'];

/** All of prisma/schema as one text, for SQLite. */
export function readSchema(): string {
  const folder = path.join(ROOT, 'prisma/schema');
  const files = readdirSync(folder).filter((file) => file.endsWith('.prisma'));
  return files
    .sort()
    .map((file) => readFileSync(path.join(folder, file), 'utf8'))
    .join('\n');
}

export const forProvider = (schema: string, provider: Provider): string =>
  schema.replace(/provider(\s*)= "sqlite"/, `provider$1= "${provider}"`);
