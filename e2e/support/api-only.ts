import { run } from '../../lib/cli/program';
import { noPages } from './no-pages';

await run(process.argv.slice(2), noPages);
