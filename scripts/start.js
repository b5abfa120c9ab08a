/** `npm start`: makes whatever is missing or outdated, then becomes the `headway` command. */
import { join } from 'node:path';
import { NEEDS_PAGES } from './build/rehearsal.js';
import { ROOT, runProgram } from './build/step.js';
import { COMMANDS, ensure, pages } from './build/targets.js';

await ensure(COMMANDS);
if (!pages.isCurrent()) {
  const rehearsal = [join(ROOT, 'dist/rehearse.js'), ...process.argv.slice(2)];
  const { code } = await runProgram(process.execPath, rehearsal, { stdio: 'inherit' });
  if (code !== NEEDS_PAGES) process.exit(code);
  await ensure([pages]);
}
await import('../bin/headway.js');
