/**
 * Runs a command as far as it goes without the pages. A wrong flag, kubeconfig, port or data folder is then reported
 * before their build, and commands that serve nothing never wait for it.
 */
import { run } from '../../lib/cli/program';
import { NEEDS_PAGES } from './rehearsal.js';

await run(process.argv.slice(2), { dev: false, start: () => process.exit(NEEDS_PAGES) });
