/** `npm start`: makes whatever is missing or outdated, then becomes the `headway` command. */
import { EVERYTHING, ensure } from './build/targets.js';

await ensure(EVERYTHING);
await import('../bin/headway.js');
