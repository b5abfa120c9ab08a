import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { TOKEN_PREFIX } from '../../../lib/access/tokens';
import { overviewOf } from '../../../lib/analysis/overview/overview';
import { detailOf } from '../../../lib/analysis/resources/detail';
import { Run } from '../../../lib/api/action';
import { Cluster } from '../../../lib/api/cluster';
import { Overview } from '../../../lib/api/overview';
import { ResourceDetail } from '../../../lib/api/resource';
import { SharedStatus } from '../../../lib/api/share';
import { migrationNames } from '../../../lib/db/migrations';
import { databaseAddress, openStorage } from '../../../lib/db/open';
import { CHECKOUT } from '../../../lib/db/temporary';
import { scratchDir } from '../../support/headway';
import { kustomization, ref, revision, source, startRig } from '../../support/history-rig';
import { MAKER, ONCALL, secretOf, storesOf } from './formats/stores';

const FOLDER = path.join(import.meta.dirname, 'formats');
const stored = readdirSync(FOLDER).filter((file) => file.endsWith('.db.gz'));

it('has a stored database of the present format (formats/make.ts writes it)', () => {
  expect(stored).toContain(`${migrationNames(CHECKOUT).at(-1)}.db.gz`);
});

function open(file: string) {
  const dataDir = scratchDir();
  writeFileSync(path.join(dataDir, 'headway.db'), gunzipSync(readFileSync(path.join(FOLDER, file))));
  return openStorage(databaseAddress({ dataDir }), CHECKOUT);
}

it.each(stored)('honours the session, token, status links, action and audit of %s', async (file) => {
  const storage = await open(file);
  const { sessions, tokens, shares, runs, audit } = storesOf(storage.db);
  expect(await sessions.find(secretOf('session'))).toEqual(ONCALL);
  expect(await tokens.callerOf(TOKEN_PREFIX + secretOf('token'))).toMatchObject({
    identity: ONCALL,
    token: { name: 'pipeline', scopes: ['read', 'act'], clusters: ['folly'] },
  });
  expect(await shares.find(secretOf('live'))).toMatchObject({ maker: MAKER.caller, subject: { scope: ref('apps') } });
  expect(SharedStatus.parse((await shares.find(secretOf('frozen')))?.frozen).verdict.level).toBe('failing');
  expect(Run.parse(await runs.get('a1')).steps).toMatchObject([{ target: ref('apps') }]);
  expect((await audit.list(MAKER, { q: 'share apps', limit: 10 })).total).toBe(2);
  await storage.close();
});

it.each(stored)('opens %s, reads its past and carries on from it', async (file) => {
  const storage = await open(file);
  const rig = await startRig(storage, { retentionMs: Number.MAX_SAFE_INTEGER });
  const rows = await rig.rows({ name: 'apps' });
  expect(rows.map(({ status }) => status)).toEqual(['ready', 'failed', 'ready']);
  expect(await rig.rows({ type: ['action'] })).toMatchObject([
    { actor: 'oncall@example.com', action: { outcome: 'succeeded' } },
  ]);

  const then = await rig.history.viewAt(rows[1]?.at ?? '');
  expect(then.get(ref('apps'))?.object.attemptedRevision).toBe(revision(2));
  expect(Overview.parse(overviewOf(then, Date.parse(then.at ?? ''))).incidents.items).toMatchObject([
    { root: ref('apps') },
  ]);
  for (const entry of then.entries()) ResourceDetail.parse(detailOf(then, entry));
  expect(Cluster.array().parse(then.clusters())).toMatchObject([{ name: 'folly' }]);

  await rig.connect('folly', [source(3), kustomization('apps', { at: 3 })]);
  expect(await rig.rows({ name: 'apps' })).toEqual(rows);
  await rig.stop();
  await storage.close();
});
