/** `node scripts/run.js [--built] FILE ARGS…` runs a TypeScript file in this process, once all that it needs is there. */
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { EVERYTHING, ensure, SOURCES } from './build/targets.js';

const built = process.argv[2] === '--built';
process.argv.splice(1, built ? 2 : 1);
process.argv[1] = resolve(process.argv[1] ?? '');

await ensure(built ? EVERYTHING : SOURCES);
(await import('tsx/esm/api')).register();
await import(pathToFileURL(process.argv[1]).href);
