/** Bundles the server and the commands into dist. */
import { bundle } from './bundler.js';

await bundle({ main: 'lib/cli/main.ts' }, 'dist');
