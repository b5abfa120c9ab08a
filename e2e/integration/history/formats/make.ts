/** `tsx e2e/integration/history/formats/make.ts` stores a small database of the present format. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { backUp } from '../../../../lib/db/backup';
import { migrationNames } from '../../../../lib/db/migrations';
import { CHECKOUT, temporaryStorage } from '../../../../lib/db/temporary';
import { kustomization, ref, source, startRig } from '../../../support/history-rig';

const storage = await temporaryStorage();
const rig = await startRig(storage);
await rig.connect('folly', [source(1), kustomization('apps'), kustomization('old')]);
await sleep(50);
await rig.put(source(2), kustomization('apps', { attempted: 2, failure: 'kustomize build failed' }));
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
