import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { ago, type LagFleet, lagFleet, main } from '../../e2e/support/lag-fleet';
import { connected } from '../fleet/test-fleet';
import { HOUR, MINUTE } from '../formats/time';

const [A, B, C, D] = ['a', 'b', 'c', 'd'].map((digit) => digit.repeat(40)) as [string, string, string, string];

let rig: LagFleet;
beforeEach(async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  rig = await lagFleet();
});
afterEach(() => {
  vi.useRealTimers();
  return rig.stop();
});

function pass(ms: number) {
  rig.fleet.flush();
  vi.setSystemTime(Date.now() + ms);
}

function progress(sha: string) {
  rig.fleet.flush();
  return rig.revisions.progress(rig.fleet.view, sha);
}

describe('a commit is not called applied while a cluster', () => {
  beforeEach(() => {
    rig.source('offsite', main(B));
    rig.applier('offsite', 'apps', main(B));
  });

  it('cannot be read', async () => {
    const kinds = connected('folly').kinds.map((each) => ({ ...each, mode: 'forbidden' as const }));
    rig.setCluster('folly', { state: 'degraded', kinds });
    expect(await progress(B)).toMatchObject({ state: 'unknown', summary: 'Unknown on folly; applied on offsite.' });
  });

  it('has lost its source', async () => {
    rig.applier('folly', 'apps', main(A));
    const { state, clusters } = await progress(B);
    expect(state).toBe('unknown');
    expect(clusters.find(({ name }) => name === 'folly')?.summary).toContain('flux-system/infra does not exist');
  });

  it('unless it is known to deploy from elsewhere', async () => {
    rig.source('folly', main(A), 0, { spec: { url: 'https://git.example.com/team/other' } });
    expect((await progress(B)).state).toBe('applied');
  });
});

describe('a commit that follows a failure', () => {
  const conditions = [{ type: 'Ready', status: 'Unknown', reason: 'Progressing', observedGeneration: 1 }];
  beforeEach(() => {
    rig.source('folly', main(A), HOUR);
    rig.source('folly', main(B));
    rig.applier('folly', 'apps', main(A), { failing: 'BuildFailed', status: { lastAttemptedRevision: main(B) } });
    pass(HOUR);
    rig.source('folly', main(C));
  });

  it('has not failed until Flux has tried it', async () => {
    expect([(await progress(B)).state, (await progress(C)).state]).toEqual(['failed', 'fetched']);
    rig.applier('folly', 'apps', main(A), { status: { lastAttemptedRevision: main(C), conditions } });
    pass(5 * MINUTE);
    expect((await progress(C)).state).toBe('fetched');
    rig.applier('folly', 'apps', main(A), { failing: 'BuildFailed', status: { lastAttemptedRevision: main(C) } });
    expect((await progress(C)).state).toBe('failed');
  });

  it('stays failed through a retry', async () => {
    const history = [{ lastReconciledStatus: 'HealthCheckFailed', metadata: { revision: main(C) } }];
    rig.applier('folly', 'apps', main(A), { status: { lastAttemptedRevision: main(C), conditions, history } });
    expect((await progress(C)).state).toBe('failed');
  });

  it('has failed when the failure stands and no run begins', async () => {
    pass(2 * MINUTE);
    expect((await progress(C)).state).toBe('failed');
  });
});

it('keeps blaming the commit that broke a release, and no other', async () => {
  const labels = { 'kustomize.toolkit.fluxcd.io/name': 'apps', 'kustomize.toolkit.fluxcd.io/namespace': 'flux-system' };
  const deliver = (sha: string) => {
    pass(HOUR);
    rig.source('folly', main(sha));
    rig.applier('folly', 'apps', main(sha));
  };
  rig.put('folly', 'HelmRelease', 'web', { labels });
  for (const sha of [A, B, C]) deliver(sha);
  rig.put('folly', 'HelmRelease', 'web', { labels, failing: 'UpgradeFailed' });
  deliver(D);
  const states = await Promise.all([B, C, D].map(async (sha) => (await progress(sha)).state));
  expect(states).toEqual(['applied', 'failed', 'applied']);
});

it("keeps a release's clock when its chart is packaged again", () => {
  const spec = { chart: './web', sourceRef: { kind: 'GitRepository', name: 'infra' } };
  const history = [{ version: 1, status: 'deployed', chartVersion: `1.0.0+${A.slice(0, 12)}` }];
  rig.put('folly', 'HelmRelease', 'web', { spec: { suspend: true, chart: { spec } }, status: { history } });
  const since = ago(0);
  for (const sha of [B, C]) {
    pass(sha === B ? 0 : HOUR);
    rig.source('folly', main(sha));
    const artifact = { revision: `1.0.0+${sha.slice(0, 12)}`, lastUpdateTime: ago(0) };
    rig.put('folly', 'HelmChart', 'flux-system-web', {
      spec,
      status: { observedSourceArtifactRevision: main(sha), artifact },
    });
  }
  expect(rig.lag('folly', 'web', 'HelmRelease')).toMatchObject({ since, overdue: true });
});

it('does not compare sources that filter one range differently', () => {
  const follow = (cluster: string, semverFilter: string, tag: string, digit: string) =>
    rig.put(cluster, 'OCIRepository', 'web', {
      spec: { url: 'oci://registry.example.com/web', ref: { semver: '>=0.0.0-0', semverFilter } },
      status: { artifact: { revision: `${tag}@sha256:${digit.repeat(64)}`, lastUpdateTime: ago(0) } },
    });
  follow('folly', '^[0-9.]+$', '1.0.0', '1');
  pass(HOUR);
  follow('offsite', '.*-rc.*', '1.1.0-rc.1', '2');
  expect(rig.lag('folly', 'web', 'OCIRepository')?.behind).toBe(false);
});
