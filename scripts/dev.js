/** `npm run dev`: Next reloads the pages when app/ changes, and tsx restarts the server when lib/ does. */
import { ROOT, runProgram } from './build/step.js';
import { ensure, SOURCES } from './build/targets.js';

await ensure(SOURCES);
const watch = ['node_modules/tsx/dist/cli.mjs', 'watch', '--clear-screen=false', '--exclude=.next/**'];
const { code } = await runProgram(process.execPath, [...watch, 'lib/cli/dev.ts', ...process.argv.slice(2)], {
  cwd: ROOT,
  stdio: 'inherit',
  env: { ...process.env, NODE_ENV: 'development' },
});
process.exit(code);
