/** `npm run api:record`: adds what is new to the released surface. It drops nothing without `--breaking`. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { serveOnDemo } from '../support/on-demo';
import { brokenPromises, RELEASED, surfaceOf } from './surface';

const headway = await serveOnDemo('calm');
const present = surfaceOf(await headway.get('openapi.json'), await (await headway.request('/metrics')).text());
await headway.stop();

const broken = existsSync(RELEASED) ? brokenPromises(readFileSync(RELEASED, 'utf8'), present) : [];
if (broken.length > 0 && !process.argv.includes('--breaking')) {
  console.error(`${broken.join('\n')}\n\nThese were released and are gone. Bring them back, or pass --breaking.`);
  process.exit(1);
}
writeFileSync(RELEASED, present);
console.log(`Wrote ${RELEASED}`);
process.exit(0);
