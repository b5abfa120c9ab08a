import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { ago, type LagFleet, lagFleet, main } from '../../e2e/support/lag-fleet';
import { timelineOf } from '../analysis/lag/lag-timeline';
import { lineOf, trackedRefsOf } from '../analysis/lag/revision-line';
import { counterpartsOf, rowOf } from '../analysis/lag/revision-matrix';
import { temporaryStorage } from '../db/temporary-storage';
import { DAY, MINUTE } from '../formats/time';
import { FetchStore } from './fetch-store';
import { LagRecorder } from './lag-recorder';

const [A, B, C] = ['a', 'b', 'c'].map((digit) => digit.repeat(40)) as [string, string, string];

let rig: LagFleet;
beforeEach(async () => {
  rig = await lagFleet();
});
afterEach(() => rig.stop());

const states = async (sha: string) =>
  (await rig.revisions.progress(rig.fleet.view, sha)).clusters.map(({ state }) => state);

describe('the order of revisions without git', () => {
  it('puts a cluster behind when another, under another spelling, moves on; and counts nothing', () => {
    const spec = {
      url: 'ssh://git@git.example.com/platform/infra.git',
      ref: { name: 'refs/heads/main' },
      interval: '1h',
    };
    rig.source('folly', `refs/heads/${main(A)}`, 0, { spec });
    rig.applier('folly', 'apps', `refs/heads/${main(A)}`);
    rig.source('offsite', main(A));
    expect(rig.lag('folly')).toMatchObject({ behind: false, commits: null, reason: null });
    rig.source('offsite', main(B));
    const waiting = {
      behind: true,
      overdue: false,
      commits: null,
      relevantCommits: null,
      stage: 'fetch',
      reason: 'next-poll',
    };
    expect(rig.lag('folly')).toMatchObject({ ...waiting, wanted: `refs/heads/${main(B)}` });
    expect(rig.lag('folly', 'apps')).toMatchObject(waiting);
    expect(rig.lag('offsite')?.behind).toBe(false);
  });

  it('goes by artifact times at a cold start, and is overdue only past the interval', () => {
    rig.source('folly', main(A), DAY, { spec: { interval: '1h' } });
    rig.source('edge', main(A), DAY);
    rig.source('failing', main(A), DAY, { failing: 'GitOperationFailed' });
    rig.source('paused', main(A), DAY, { spec: { suspend: true } });
    rig.source('offsite', main(B), 30 * MINUTE);
    const lags = ['folly', 'edge', 'failing', 'paused'].map((cluster) => rig.lag(cluster));
    expect(lags.map((lag) => [lag?.reason, lag?.overdue])).toEqual([
      ['next-poll', false],
      ['unknown', true],
      ['source-failing', true],
      ['suspended', true],
    ]);
    expect(lags[0]?.since).toBe(rig.entry('offsite', 'GitRepository', 'infra').object.source?.storedAt);
  });

  it('claims no direction where the times are too close, until a history tells', async () => {
    rig.source('folly', main(A), 30_000);
    rig.source('offsite', main(B));
    for (const cluster of ['folly', 'offsite'])
      expect(rig.lag(cluster)).toMatchObject({ behind: false, reason: 'unknown' });
    expect(await states(A)).toEqual(['fetched', 'unknown']);
    const history = [{ metadata: { revision: main(B) }, lastReconciled: ago(MINUTE) }];
    rig.applier('folly', 'apps', main(A), { status: { history } });
    await expect.poll(() => rig.lag('offsite')).toMatchObject({ behind: true, wanted: main(A) });
  });

  it('believes a move over a slow clock, and follows a branch that goes back', async () => {
    rig.source('folly', main(A));
    rig.source('offsite', main(A), 20 * MINUTE);
    rig.source('offsite', main(B), 10 * MINUTE);
    expect(rig.lag('folly')?.wanted).toBe(main(B));
    rig.source('folly', main(B));
    rig.source('offsite', main(A));
    expect([rig.lag('folly')?.wanted, rig.lag('offsite')?.behind]).toEqual([main(A), false]);
    expect(await states(B)).toEqual(['fetched', 'unknown']);
  });

  it('is not turned back by a cluster that reports an intermediate commit late', () => {
    for (const [cluster, sha] of [
      ['folly', A],
      ['offsite', A],
      ['offsite', B],
      ['offsite', C],
      ['folly', B],
    ] as const)
      rig.source(cluster, main(sha));
    expect([rig.lag('folly')?.wanted, rig.lag('offsite')?.behind]).toEqual([main(C), false]);
    const [line] = trackedRefsOf(rig.fleet.view).map((each) => lineOf(rig.fleet.view, each, rig.revisionOrder, 5));
    expect(line?.stops.map(({ revision, positions }) => [revision, positions[0]?.source.cluster])).toEqual([
      [main(C), 'offsite'],
      [main(B), 'folly'],
      [main(A), undefined],
    ]);
  });

  it('leaves pins and other branches alone', () => {
    rig.source('tag', `v1@sha1:${A}`, DAY, { spec: { ref: { tag: 'v1' } } });
    rig.source('commit', main(A), DAY, { spec: { ref: { branch: 'main', commit: A } } });
    rig.source('branch', `staging@sha1:${A}`, DAY, { spec: { ref: { branch: 'staging' } } });
    rig.source('offsite', main(B));
    expect(['tag', 'commit', 'branch'].map((cluster) => rig.lag(cluster)?.behind)).toEqual([false, false, false]);
  });

  it('does not call a cluster overdue for the time in which it was not heard', () => {
    rig.source('folly', main(A), DAY);
    rig.source('offsite', main(B), 30 * MINUTE);
    rig.setCluster('folly', { state: 'unreachable', lastSeenAt: ago(60 * MINUTE) });
    expect(rig.lag('folly')).toMatchObject({ behind: true, overdue: false, reason: 'unknown' });
  });

  it('remembers the order, and lag over time, across a restart', async () => {
    const storage = await temporaryStorage();
    const fail = (error: unknown) => expect.unreachable(String(error));
    for (const [cluster, sha] of [
      ['folly', A],
      ['offsite', A],
      ['offsite', B],
    ] as const) {
      rig.source(cluster, main(sha));
      rig.applier(cluster, 'apps', main(sha));
    }
    rig.fleet.flush();
    const store = new FetchStore(storage, DAY, fail);
    for (const fetch of rig.fetches) store.add(fetch);
    await store.stop();
    await new LagRecorder(rig.fleet.view, storage, DAY, fail).stop();
    await rig.stop();

    rig = await lagFleet({ remembered: await store.load() });
    const spans = new LagRecorder(rig.fleet.view, storage, DAY, fail);
    const { clusters } = timelineOf(await spans.since(0), ['folly', 'offsite'], Date.now() - DAY, Date.now());
    expect(clusters.map(({ seconds }) => [seconds[0], Math.sign(seconds.at(-1) ?? -1)])).toEqual([
      [null, 1],
      [null, 0],
    ]);
    await spans.stop();
    rig.source('offsite', main(B));
    rig.source('folly', main(A));
    expect(rig.lag('folly')).toMatchObject({ behind: true, wanted: main(B) });
    await storage.close();
  });
});

describe('the apply stage', () => {
  it('names each reason, and tells the commit page the same', async () => {
    rig.source('folly', main(A), DAY);
    rig.source('folly', main(B));
    const status = { lastAttemptedRevision: main(B) };
    rig.applier('folly', 'done', main(B));
    rig.applier('folly', 'next', main(A));
    rig.applier('folly', 'broken', main(A), { failing: 'BuildFailed', status });
    rig.applier('folly', 'sick', main(A), { failing: 'HealthCheckFailed', status });
    rig.applier('folly', 'paused', main(A), { spec: { suspend: true } });
    rig.applier('folly', 'waiting', main(A), {
      failing: 'DependencyNotReady',
      spec: { dependsOn: [{ name: 'broken' }] },
    });
    const lags = ['done', 'next', 'broken', 'sick', 'paused', 'waiting'].map((name) => rig.lag('folly', name));
    expect(lags.map((lag) => lag?.reason)).toEqual([
      null,
      'applying',
      'apply-failing',
      'unhealthy',
      'suspended',
      'blocked',
    ]);
    expect(lags.some((lag) => lag?.overdue)).toBe(false);
    expect(lags[5]?.summary).toBe('bbbbbbb is fetched, but blocked by Kustomization flux-system/broken.');

    const [folly] = (await rig.revisions.progress(rig.fleet.view, 'bbbb')).clusters;
    expect(folly).toMatchObject({ state: 'failed', counts: { failed: 2, blocked: 2, fetched: 1, applied: 1 } });
    expect([await states(A), await states(C)]).toEqual([['applied'], ['unknown']]);
  });

  it('keeps an object on an idle run in the cell of its counterparts', () => {
    for (const cluster of ['folly', 'offsite']) {
      rig.source(cluster, main(A));
      rig.applier(cluster, 'apps', main(A));
    }
    rig.fleet.flush();
    const conditions = [{ type: 'Ready', status: 'Unknown', reason: 'Progressing', observedGeneration: 1 }];
    rig.applier('folly', 'apps', main(A), { status: { conditions } });
    const counterparts = ['folly', 'offsite'].map((cluster) => rig.entry(cluster, 'Kustomization', 'apps'));
    expect(counterparts[0]?.resource.status).toBe('reconciling');
    expect(rowOf(counterparts as Parameters<typeof rowOf>[0]).cells).toMatchObject([{ status: 'ready' }]);
  });

  it('stays overdue however many commits follow', () => {
    rig.source('folly', main(A), 5 * DAY);
    const { source } = rig.source('folly', main(B), 4 * DAY);
    rig.source('folly', main(C));
    rig.applier('folly', 'apps', main(A), { failing: 'ReconciliationFailed' });
    expect(rig.lag('folly', 'apps')).toMatchObject({ overdue: true, since: source?.storedAt, wanted: main(C) });
  });
});

describe('releases', () => {
  const sourceRef = { kind: 'HelmRepository', name: 'charts' };
  function release(cluster: string, range: string, pulled: string, history: [string, string][], failing?: string) {
    rig.put(cluster, 'HelmRepository', 'charts', { spec: { url: 'https://charts.example.com', interval: '1h' } });
    const artifact = { revision: pulled, lastUpdateTime: ago(0) };
    rig.put(cluster, 'HelmChart', 'flux-system-web', {
      spec: { chart: 'web', version: range, sourceRef },
      status: { artifact },
    });
    const snapshots = history.map(([chartVersion, status], index) => ({ version: 9 - index, chartVersion, status }));
    rig.put(cluster, 'HelmRelease', 'web', {
      spec: { chart: { spec: { chart: 'web', version: range, sourceRef } } },
      status: { history: snapshots },
      failing,
    });
  }
  const lag = (cluster: string) => rig.lag(cluster, 'web', 'HelmRelease');

  it("does not take a failed upgrade's version for the deployed one", () => {
    release(
      'folly',
      '2.0.0',
      '2.0.0',
      [
        ['2.0.0', 'failed'],
        ['1.0.0', 'deployed'],
      ],
      'UpgradeFailed',
    );
    expect(lag('folly')).toMatchObject({ behind: true, wanted: '2.0.0', stage: 'apply', reason: 'apply-failing' });
  });

  it('is behind a higher version of the same range; another range is only skew', async () => {
    release('folly', '1.x', '1.9.0', [['1.9.0', 'deployed']]);
    release('held', '1.2.0', '1.2.0', [['1.2.0', 'deployed']]);
    expect(lag('folly')?.behind).toBe(false);
    release('offsite', '1.x', '1.10.0', [['1.10.0', 'deployed']]);
    await expect.poll(() => lag('folly')).toMatchObject({ behind: true, wanted: '1.10.0', reason: 'next-poll' });
    expect(lag('held')?.behind).toBe(false);
    const [row] = counterpartsOf(rig.fleet.view, { differences: true }).map(rowOf);
    expect(row?.cells.map(({ clusters, older }) => [...clusters, older])).toEqual([
      ['folly', true],
      ['held', true],
      ['offsite', false],
    ]);
  });

  it("goes by digest for an OCI chart, and finds a commit by the artifact's origin", async () => {
    const [old, fresh] = ['1', '2'].map((digit) => `sha256:${digit.repeat(64)}`);
    const metadata = { 'org.opencontainers.image.revision': main(B) };
    const artifact = { revision: `1.0.0@${fresh}`, lastUpdateTime: ago(0), metadata };
    for (const [cluster, ociDigest] of [
      ['folly', old],
      ['offsite', fresh],
    ] as const) {
      rig.put(cluster, 'OCIRepository', 'web', {
        spec: { url: 'oci://registry.example.com/web', ref: { tag: '1.0.0' } },
        status: { artifact },
      });
      const history = [{ version: 1, status: 'deployed', chartVersion: '1.0.0', ociDigest }];
      rig.put(cluster, 'HelmRelease', 'web', {
        spec: { chartRef: { kind: 'OCIRepository', name: 'web' } },
        status: { history },
      });
    }
    expect([lag('folly')?.behind, lag('offsite')?.behind]).toEqual([true, false]);
    expect((await states(B))[1]).toBe('applied');
  });
});
