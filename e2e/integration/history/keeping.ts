import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ALL_PERMISSIONS } from '../../../lib/access/viewer';
import type { FleetView } from '../../../lib/analysis/view/fleet-view';
import { Queries } from '../../../lib/db/sql';
import type { FluxObject } from '../../../lib/flux/object';
import { DAY, HOUR, MINUTE } from '../../../lib/formats/time';
import { slim } from '../../../lib/history/record/object-prints';
import { Outbox } from '../../../lib/history/record/outbox';
import { historyBytes } from '../../../lib/history/store/size';
import { ReplacedError, Writer } from '../../../lib/history/store/writer';
import { subjectOf } from '../../../lib/history/subject';
import { kustomization, ref, source } from '../../support/history-rig';
import { now, type Scene } from './scene';

const gist = (view: FleetView) =>
  [...view.entries()].map(({ resource: { name, uid, status, reason, revision, blockedBy } }) => ({
    name,
    uid,
    status,
    reason,
    revision,
    blockedBy,
  }));

const STEP = fc.record({
  name: fc.constantFrom('a', 'b', 'c', 'd'),
  what: fc.constantFrom('put', 'put', 'put', 'put', 'put', 'delete', 'restart'),
  look: fc.record(
    {
      at: fc.integer({ min: 1, max: 3 }),
      uid: fc.constantFrom('one', 'one', 'two'),
      failure: fc.constantFrom(undefined, undefined, 'no', 'not "that"\n'),
      waitsFor: fc.constantFrom(undefined, undefined, undefined, 'a', 'missing'),
      suspended: fc.constantFrom(false, false, false, true),
    },
    { noNullPrototype: true },
  ),
});

export function keepingTests(scene: Scene): void {
  it('gives back whole entries', async () => {
    await scene.rig.connect('folly', [source(1), kustomization('apps', { running: true })]);
    await scene.pass(MINUTE);
    await scene.rig.put(kustomization('apps', { attempted: 2, failure: 'a "quoted" \\ line\n\u0001 \0 ☃ \ud800' }));
    const view = await scene.rig.history.viewAt(now());
    expect([...view.entries()]).toEqual([...scene.rig.fleet.view.entries()].map(slim));
  });

  it('shows every moment of a random life as it was, back to the horizon', async () => {
    const retention = { retentionMs: 1.5 * DAY };
    const objects = new Map<string, FluxObject>();
    const moments: [string, ReturnType<typeof gist>][] = [];
    await scene.restart(0, retention);
    await scene.rig.connect('folly', [source(1)]);
    for (const { name, what, look } of fc.sample(STEP, { seed: 6, numRuns: 60 })) {
      if (what === 'delete') objects.delete(name);
      else objects.set(name, kustomization(name, look));
      if (what === 'restart') {
        await scene.restart(MINUTE, retention);
        await scene.rig.connect('folly', [source(1), ...objects.values()]);
      } else scene.rig.fleet.replace('folly', 'Kustomization', null, [...objects.values()]);
      await scene.rig.settle();
      await scene.pass(MINUTE);
      moments.push([now(), gist(scene.rig.fleet.view)]);
      await scene.pass(HOUR);
    }
    const horizon = Date.now() - retention.retentionMs;
    const kept = moments.filter(([at]) => Date.parse(at) >= horizon);
    expect(kept.length).toBeGreaterThan(30);
    // A wait that a retry would explain gets no row, so the past shows the state around it.
    const steady = (state: ReturnType<typeof gist>, live: ReturnType<typeof gist>) =>
      state.filter((_, i) => live[i]?.status !== 'reconciling');
    for (const [at, live] of kept)
      expect(steady(gist(await scene.rig.history.viewAt(at)), live), at).toEqual(steady(live, live));

    const list = await scene.rig.history.list(ALL_PERMISSIONS, {}, 1);
    const rows = await scene.rig.rows();
    expect(list.total).toBe(rows.length);
    const old = rows.filter(({ at }) => Date.parse(at) < horizon).map(({ name }) => name);
    expect(old).toContain('infra');
    expect(old).toEqual([...new Set(old)]);
    expect(list.gaps.filter(({ to }) => to && Date.parse(to) < horizon)).toEqual([]);
    expect([...(await scene.rig.history.viewAt(moments[5]?.[0] ?? '')).entries()]).toEqual([]);
  });

  it('stays within its size, and says so when the present alone does not fit', async () => {
    const queries = new Queries(scene.storage.db, scene.storage.provider);
    const fleet = (at: number) => Array.from({ length: 100 }, (_, i) => kustomization(`app-${i}`, { at }));
    await scene.restart(0, { maxBytes: 1e6 });
    await scene.rig.connect('folly', [source(1), ...fleet(1)]);
    for (let at = 2; at <= 30; at++) {
      await scene.rig.put(...fleet(at));
      await scene.pass(MINUTE);
    }
    expect(await historyBytes(queries)).toBeLessThan(1e6);
    expect((await scene.rig.rows({ name: 'app-0' })).length).toSatisfy((rows: number) => rows > 2 && rows < 20);
    expect(scene.rig.history.notices()).toEqual([]);

    await scene.restart(0, { maxBytes: 50_000 });
    await scene.rig.connect('folly', [source(1), ...fleet(30)]);
    await scene.pass(MINUTE);
    expect(scene.rig.history.notices()).toMatchObject([{ code: 'history-over-size' }]);
    expect(gist(await scene.rig.history.viewAt(now()))).toEqual(gist(scene.rig.fleet.view));
  });

  it('stores a batch once if its answer is lost, and nothing from a writer that was replaced', async () => {
    await scene.rig.stop();
    const outbox = new Outbox();
    const topic = { category: 'action' as const, about: '' };
    outbox.add({ subject: subjectOf('action', ref('apps'), 'a'), at: Date.now(), event: 'action', state: null, topic });
    const batch = outbox.take(10, Date.now());
    const { db } = scene.storage;
    let lose = true;
    const $transaction = async (work: never) => {
      await db.$transaction(work);
      if (lose) throw new Error('Connection terminated');
    };
    const writer = await Writer.claim(
      { ...scene.storage, db: { historyWriter: db.historyWriter, $transaction } as never },
      Date.now(),
    );
    await expect(writer.store(batch)).rejects.toThrow('terminated');
    lose = false;
    await writer.store(batch);
    expect(await db.historyLine.findMany()).toMatchObject([{ count: 1 }]);
    await Writer.claim(scene.storage, Date.now());
    await expect(writer.store(batch)).rejects.toThrow(ReplacedError);
  });
}
