import { nextPages } from '../server/pages';
import { ROOT } from './installation';
import { run } from './program';

await run(process.argv.slice(2), nextPages(ROOT, false));
