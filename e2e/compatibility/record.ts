/** `npm run api:record`, before a release: adds what the user docs now show. Nothing is dropped without `--breaking`. */
import { serveOnDemo } from '../support/on-demo';
import { shownIn, userDocs } from './documented';
import { brokenPromises, readReleased, surfaceOf, writeReleased } from './surface';

const headway = await serveOnDemo('calm');
const present = surfaceOf(await headway.get('openapi.json'), await (await headway.request('/metrics')).text());
await headway.stop();

const broken = brokenPromises(readReleased(), present);
if (broken.length > 0 && !process.argv.includes('--breaking')) {
  console.error(`${broken.join('\n')}\n\nThese were released and are gone. Bring them back, or pass --breaking.`);
  process.exit(1);
}
const [released, isShown] = [new Set(readReleased()), shownIn(userDocs())];
writeReleased(present.filter((promise) => released.has(promise) || isShown(promise)));
process.exit(0);
