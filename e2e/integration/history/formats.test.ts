import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { overviewOf } from '../../../lib/analysis/overview';
import { Overview } from '../../../lib/api/overview';
import { migrationNames } from '../../../lib/db/migrations';
import { openStorage, placeOf } from '../../../lib/db/open';
import { CHECKOUT } from '../../../lib/db/temporary';
import { scratchDir } from '../../support/headway';
import { kustomization, ref, revision, source, startRig } from '../../support/history-rig';

const FOLDER = path.join(import.meta.dirname, 'formats');
const stored = readdirSync(FOLDER).filter((file) => file.endsWith('.db.gz'));

it('has a stored database of the present format (formats/make.ts writes it)', () => {
  expect(stored).toContain(`${migrationNames(CHECKOUT).at(-1)}.db.gz`);
});

it.each(stored)('opens %s, reads its past and carries on from it', async (file) => {
  const dataDir = scratchDir();
  writeFileSync(path.join(dataDir, 'headway.db'), gunzipSync(readFileSync(path.join(FOLDER, file))));
  const storage = await openStorage(placeOf({ dataDir }), CHECKOUT);
  const rig = await startRig(storage, { retentionMs: Number.MAX_SAFE_INTEGER });
  const rows = await rig.rows({ name: 'apps' });
  expect(rows.map(({ status }) => status)).toEqual(['ready', 'failed', 'ready']);
  expect(await rig.rows({ type: ['action'] })).toMatchObject([{ actor: 'oncall@example.com', cause: 'succeeded' }]);

  const then = await rig.history.viewAt(rows[1]?.at ?? '');
  expect(then.get(ref('apps'))?.object.attemptedRevision).toBe(revision(2));
  expect(Overview.parse(overviewOf(then, Date.parse(then.at ?? ''))).incidents.items).toMatchObject([
    { root: ref('apps') },
  ]);

  await rig.connect('folly', [source(3), kustomization('apps', { at: 3 })]);
  expect(await rig.rows({ name: 'apps' })).toEqual(rows);
  await rig.stop();
  await storage.close();
});
