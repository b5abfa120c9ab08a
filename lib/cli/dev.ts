import { nextPages } from '../server/next-pages';
import { ROOT } from './package-info';
import { run } from './program';

await run(process.argv.slice(2), nextPages(ROOT, true));
