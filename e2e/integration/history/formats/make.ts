/** `tsx e2e/integration/history/formats/make.ts` stores a small database of the present format. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { actorOf } from '../../../../lib/access/audit';
import { hashSecret } from '../../../../lib/access/secret';
import { TOKEN_PREFIX } from '../../../../lib/access/tokens';
import { backUp } from '../../../../lib/db/backup';
import { migrationNames } from '../../../../lib/db/migrations';
import { CHECKOUT, temporaryStorage } from '../../../../lib/db/temporary';
import { linkTargetOf } from '../../../../lib/share/link-target';
import { StatusPages } from '../../../../lib/share/status-pages';
import { kustomization, ref, source, startRig } from '../../../support/history-rig';
import { MAKER, ONCALL, secretOf, storesOf } from './stores';

const storage = await temporaryStorage();
const rig = await startRig(storage);
await rig.connect('folly', [source(1), kustomization('apps'), kustomization('old')]);
await sleep(50);
await rig.put(source(2), kustomization('apps', { attempted: 2, failure: 'kustomize build failed' }));

const { db } = storage;
const { sessions, tokens, shares, runs } = storesOf(db);
const lasting = (secret: string) => ({ hash: hashSecret(secret), expiresAt: Date.parse('2200-01-01T00:00:00Z') });
await sessions.start(ONCALL);
await db.session.updateMany({ data: lasting(secretOf('session')) });
await tokens.create(actorOf(MAKER), ONCALL, { name: 'pipeline', scopes: ['act'], clusters: ['folly'] });
await db.apiToken.updateMany({ data: lasting(TOKEN_PREFIX + secretOf('token')) });
const pages = new StatusPages({
  view: () => rig.fleet.view,
  history: rig.history,
  scans: () => [],
  progress: () => Promise.reject(),
});
for (const mode of ['live', 'frozen'] as const) {
  const scope = ref('apps');
  const link = shares.draft(linkTargetOf(rig.fleet.view, scope), { scope, mode, messages: true });
  await shares.create(MAKER, link, mode === 'frozen' ? await pages.compose(link, MAKER) : null);
  await db.share.updateMany({ where: { mode }, data: lasting(secretOf(mode)) });
}
const now = new Date().toISOString();
const ended = { title: 'Reconcile apps', state: 'succeeded', message: null, startedAt: now, endedAt: now } as const;
const step = { target: ref('apps'), stage: 0, needs: null, force: false, reset: false, revision: null };
const run = {
  id: 'a1',
  clusters: ['folly'],
  commit: null,
  warnings: [],
  stopped: null,
  who: MAKER.name,
  reason: 'fixed',
};
await runs.create(
  { ...run, ...ended, action: 'reconcile', steps: [{ ...step, ...ended, operation: 'reconcile' }] },
  'key',
  null,
);

await sleep(50);
const action = { id: 'a1', action: 'reconcile', who: 'oncall@example.com', why: 'fixed', detail: null };
rig.history.recordAction({ ...action, targets: [ref('apps')], outcome: 'succeeded' });
rig.fleet.remove(ref('old'));
await rig.put(source(3), kustomization('apps', { at: 3 }));
await rig.stop();

const scratch = mkdtempSync(path.join(tmpdir(), 'headway-format-'));
await backUp(storage.location, path.join(scratch, 'copy'));
await storage.close();
const target = path.join(import.meta.dirname, `${migrationNames(CHECKOUT).at(-1)}.db.gz`);
writeFileSync(target, gzipSync(readFileSync(path.join(scratch, 'copy')), { level: 9 }));
rmSync(scratch, { recursive: true });
console.log(`Wrote ${path.relative(CHECKOUT, target)}.`);
