import { statSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { ALL_PERMISSIONS } from '../../../lib/access/viewer';
import { connectFile } from '../../../lib/db/sqlite-file';
import { temporaryStorage } from '../../../lib/db/temporary';
import { MINUTE } from '../../../lib/formats/time';
import { kustomization, ref, revision, source, startRig } from '../../support/history-rig';
import { keepingTests } from './keeping';
import { readingTests } from './reading';
import { recordingTests } from './recording';
import { now, useScene } from './scene';

describe('history on SQLite', () => {
  const scene = useScene(temporaryStorage);
  recordingTests(scene);
  readingTests(scene);
  keepingTests(scene);

  const lock = async () => {
    const other = connectFile(scene.storage.location);
    const held = await other.transaction('write');
    return () => {
      held.close();
      other.close();
    };
  };
  const revisions = async () => (await scene.rig.rows({ name: 'apps' })).map((row) => row.revision);

  it('buffers while another program holds the lock, and makes a gap of what overflows', async () => {
    await scene.restart(0, { bufferRows: 3 });
    await scene.rig.connect('folly', [source(1), kustomization('apps')]);
    const unlock = await lock();
    const times: string[] = [];
    for (const at of [2, 3, 4, 5, 6, 7, 8]) {
      await scene.pass(1000);
      times.push(now());
      await scene.rig.put(kustomization('apps', { at }));
    }
    expect(scene.rig.history.notices()[0]?.summary).toMatch(/locked the database. No more changes can be kept/);
    expect(scene.rig.fleet.view.get(ref('apps'))?.resource.revision).toBe(revision(8));
    unlock();
    await scene.pass(1000);
    expect(await revisions()).toEqual([1, 2, 3, 4, 8].map(revision));
    const { items, gaps } = await scene.rig.history.list(ALL_PERMISSIONS, {}, 1);
    expect(gaps).toEqual([{ cluster: 'folly', from: times[3], to: now(), cause: 'overflow' }]);
    expect(items[0]?.gapFrom).toBe(times[3]);
    expect(scene.rig.history.notices()).toEqual([]);
  });

  it('loses nothing when the database is locked from the start', async () => {
    await scene.rig.connect('folly', [source(1), kustomization('apps')]);
    await scene.rig.stop();
    const unlock = await lock();
    scene.rig = await startRig(scene.storage);
    await scene.pass(MINUTE);
    await scene.rig.connect('folly', [source(1), kustomization('apps')]);
    for (const at of [2, 3]) {
      await scene.pass(MINUTE);
      await scene.rig.put(kustomization('apps', { at }));
    }
    expect(scene.rig.history.notices()[0]?.summary).toMatch(/kept in memory/);
    unlock();
    await scene.pass(MINUTE);
    expect(await revisions()).toEqual([1, 2, 3].map(revision));
    expect((await scene.rig.rows()).map(({ gapFrom }) => gapFrom)).toEqual([null, null, null, null]);
  });

  it('waits out a full disk', async () => {
    await scene.rig.connect('folly', [source(1), kustomization('apps')]);
    await scene.storage.db.$queryRaw`PRAGMA max_page_count = 1`;
    await scene.rig.put(...Array.from({ length: 50 }, (_, i) => kustomization(`app-${i}`)));
    expect(scene.rig.history.notices()[0]?.summary).toMatch(/the disk is full/);
    expect(await scene.rig.rows()).toHaveLength(2);
    await scene.storage.db.$queryRaw`PRAGMA max_page_count = 1000000`;
    await scene.pass(1000);
    expect(await scene.rig.rows()).toHaveLength(52);
  });

  it('gives the space back when the limit is lowered', async () => {
    const fleet = (at: number) => Array.from({ length: 200 }, (_, i) => kustomization(`app-${i}`, { at }));
    const fileBytes = async () => {
      await scene.storage.db.$queryRaw`PRAGMA wal_checkpoint(TRUNCATE)`;
      return statSync(scene.storage.location).size;
    };
    await scene.rig.connect('folly', [source(1), ...fleet(1)]);
    for (let at = 2; at <= 20; at++) {
      await scene.pass(MINUTE);
      await scene.rig.put(...fleet(at));
    }
    expect(await fileBytes()).toBeGreaterThan(2.5e6);
    await scene.restart(MINUTE, { maxBytes: 1.5e6 });
    await scene.pass(MINUTE);
    expect(await fileBytes()).toBeLessThan(1.5e6);
  });
});
