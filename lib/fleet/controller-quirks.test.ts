/** What Flux's controllers write in their less common moments, and what must be made of it. */
import { describe, expect, it } from 'vitest';
import { diagnose } from '../analysis/diagnosis/diagnose';
import { incident } from '../analysis/incidents/create-incident';
import { incidentsOf } from '../analysis/incidents/fleet-incidents';
import { overviewOf } from '../analysis/overview/overview';
import { connected, type Draft, objectOf, refTo, testFleet } from './test-fleet';

const sourceRef = { kind: 'HelmRepository', name: 'charts' };
const ks = (name: string, draft?: Draft) => objectOf('Kustomization', name, draft);
const release = (draft?: Draft) =>
  objectOf('HelmRelease', 'db', { ...draft, spec: { chart: { spec: { chart: 'db', sourceRef } } } });
const RECONCILING = [{ type: 'Reconciling', status: 'True', reason: 'Progressing' }];

function setUp() {
  const { fleet, put } = testFleet({ diagnose });
  put(objectOf('HelmRepository', 'charts'));
  return {
    fleet,
    put,
    get: (name: string, kind?: string) => fleet.view.get(refTo(name, kind))?.resource,
    level: () => overviewOf(fleet.view, Date.now()).verdict.level,
  };
}

describe('status', () => {
  it('is ready for a FluxReport, whose conditions trail its own spec', () => {
    const { put, get } = setUp();
    put(objectOf('FluxReport', 'flux', { metadata: { generation: 2 } }));
    expect(get('flux', 'FluxReport')?.status).toBe('ready');
  });

  it('is blocked for an ImagePolicy whose repository fails', () => {
    const { put, get } = setUp();
    put(
      objectOf('ImageRepository', 'web', { ready: ['False', 'ReadOperationFailed'] }),
      objectOf('ImagePolicy', 'web', {
        ready: ['False', 'DependencyNotReady', 'no tags in database'],
        spec: { imageRepositoryRef: { name: 'web' } },
      }),
    );
    expect(get('web', 'ImagePolicy')).toMatchObject({
      status: 'blocked',
      blockedBy: [refTo('web', 'ImageRepository')],
    });
  });

  it('is a wait for a release whose artifact a restarted source-controller has lost', () => {
    const { put, get } = setUp();
    put(objectOf('HelmChart', 'flux-system-db', { spec: { sourceRef } }));
    put(release({ ready: ['False', 'ArtifactFailed', 'Source not ready: artifact not found. Retrying in 30s'] }));
    expect(get('db', 'HelmRelease')?.status).toBe('reconciling');
  });

  it('is failed for a release that quotes the failure of a chart that is not to be seen', () => {
    const { put, get } = setUp();
    const quoting = (text: string) =>
      release({ ready: ['False', 'SourceNotReady', `HelmChart 'flux-system/flux-system-db' is not ready: ${text}`] });
    put(quoting('latest generation of object has not been reconciled'));
    expect(get('db', 'HelmRelease')?.status).toBe('reconciling');
    put(quoting("invalid chart reference: no 'db' chart with version matching '9.x' found"));
    expect(get('db', 'HelmRelease')).toMatchObject({ status: 'failed', diagnosis: { cause: 'chart-not-found' } });
  });

  it('is failed on its own account when the source that it cannot find is one that it applies', () => {
    const { put, get } = setUp();
    const message = 'Bucket/a/b not found: buckets.source.toolkit.fluxcd.io "b" not found';
    put(
      objectOf('GitRepository', 'infra', { ready: ['False', 'GitOperationFailed'] }),
      ks('apps', { ready: ['False', 'ReconciliationFailed', message] }),
    );
    expect(get('apps')).toMatchObject({ status: 'failed', blockedBy: [] });
  });

  it('is no longer failed when the success is first seen beside the next run', () => {
    const { put, get } = setUp();
    put(release({ ready: ['False', 'UpgradeFailed'] }));
    put(release({ conditions: RECONCILING }));
    expect(get('db', 'HelmRelease')?.status).toBe('reconciling');
  });

  it('is blocked by its only dependency when that is suspended, whatever the wording', () => {
    const { put, get } = setUp();
    put(ks('a', { spec: { suspend: true } }), ks('b', { ready: ['False', 'DependencyNotReady'], dependsOn: ['a'] }));
    expect(get('b')).toMatchObject({ status: 'blocked', blockedBy: [refTo('a')] });
  });
});

describe('a missing source', () => {
  it('has a source of the same name pointed out when that comes later, and no longer when it goes', () => {
    const { fleet, put, get } = setUp();
    const moved = objectOf('GitRepository', 'infra', { metadata: { namespace: 'sources' } });
    fleet.remove(refTo('infra', 'GitRepository'));
    put(ks('apps'));
    put(moved);
    expect(get('apps')?.warnings[0]?.summary).toContain('in sources');
    fleet.remove(moved);
    put();
    expect(get('apps')?.warnings[0]?.summary).not.toContain('in sources');
  });

  it('holds up the releases that stay Ready, and is dated by the chart that found it gone', () => {
    const { fleet, put, get } = setUp();
    const old = {
      type: 'Ready',
      status: 'True',
      reason: 'InstallSucceeded',
      lastTransitionTime: '2020-01-01T00:00:00Z',
    };
    put(release({ ready: null, conditions: [old] }), objectOf('HelmChart', 'flux-system-db', { spec: { sourceRef } }));
    fleet.remove(refTo('charts', 'HelmRepository'));
    put(objectOf('HelmChart', 'flux-system-db', { ready: ['False', 'SourceUnavailable'], spec: { sourceRef } }));
    expect(incidentsOf(fleet.view)).toMatchObject([
      {
        cause: 'source-missing',
        since: get('flux-system-db', 'HelmChart')?.since,
        affected: [refTo('db', 'HelmRelease'), refTo('flux-system-db', 'HelmChart')],
      },
    ]);
  });

  it('is still the last known cause after a restart with the cluster away', () => {
    const { fleet, put, get } = setUp();
    fleet.remove(refTo('infra', 'GitRepository'));
    put(ks('apps', { ready: ['False', 'ArtifactFailed', 'Source artifact not found, retrying in 30s'] }));
    const entries = [...fleet.view.entries('folly')];
    fleet.removeCluster('folly');
    fleet.restore('folly', null, entries);
    for (const state of ['connecting', 'unreachable'] as const) {
      fleet.setCluster(connected('folly', { state, synced: false, kinds: [] }));
      put();
      expect(get('apps')).toMatchObject({ status: 'blocked', stale: true, diagnosis: { cause: 'source-missing' } });
    }
  });

  it('is not claimed of a kind that could never be listed', () => {
    const { fleet, put, get } = setUp();
    fleet.remove(refTo('infra', 'GitRepository'));
    const kinds = connected('folly').kinds.map((each) =>
      each.kind === 'GitRepository' ? { ...each, mode: 'failing' as const, unlisted: true } : each,
    );
    fleet.setCluster(connected('folly', { state: 'degraded', kinds }));
    put(ks('apps'));
    expect(get('apps')?.warnings).toEqual([]);
  });
});

describe('the overview', () => {
  it.each<[string, Draft, string]>([
    ['an idle run', { conditions: RECONCILING }, 'ok'],
    ['new values that are not observed yet', { metadata: { generation: 2 } }, 'progressing'],
    ['an upgrade with the same chart', { ready: ['Unknown', 'Progressing'], conditions: RECONCILING }, 'progressing'],
  ])('tells a release in %s', (_, draft, expected) => {
    const { put, level } = setUp();
    put(release());
    put(release(draft));
    expect(level()).toBe(expected);
  });

  it('keeps the failure of an object that a removal endangers too', () => {
    const { fleet, put } = setUp();
    const diagnosis = { cause: 'removed', title: '', summary: '', remedy: '', commands: [], reconcileHelps: false };
    const facts = { root: refTo('base'), diagnosis, affected: [refTo('apps')] };
    const incidents = [incident({ type: 'removal', severity: 'warning', ...facts })];
    fleet.setDeletions('folly', { terminating: [], leftovers: [], incidents });
    put(ks('apps', { ready: ['False', 'BuildFailed', 'kustomize build failed'] }));
    expect(incidentsOf(fleet.view).map(({ root }) => root.name)).toEqual(['apps', 'base']);
  });
});

describe('a controller', () => {
  const running = (name: string, ready = true) => ({
    ...{ name, ready, namespace: 'flux-system', version: null, message: null },
    ...{ defaultServiceAccount: null, noCrossNamespaceRefs: false, watchLabelSelector: null, featureGates: {} },
  });
  const main = [running('source-controller'), running('kustomize-controller')];

  it.each([
    ['is absent beside the operator', [running('flux-operator')], ['kustomize-controller', 'source-controller']],
    ['is absent beside another', [running('source-controller')], ['kustomize-controller']],
    ['of a shard is not ready', [...main, running('kustomize-controller-a', false)], ['kustomize-controller-a']],
    ['of an unused shard is not ready', [...main, running('kustomize-controller-b', false)], []],
  ])('%s', (_, controllers, down) => {
    const { fleet, put } = setUp();
    fleet.setCluster(connected('folly', { controllers }));
    put(ks('apps', { metadata: { labels: { 'sharding.fluxcd.io/key': 'a' } } }));
    const roots = incidentsOf(fleet.view).map(({ root }) => root.name);
    expect(roots.sort()).toEqual(down);
  });
});

it("does not take another group's Provider, which a ResourceSet depends on, for a missing one of Flux's", () => {
  const { put, get } = setUp();
  const dependsOn = [{ apiVersion: 'pkg.crossplane.io/v1', kind: 'Provider', name: 'aws' }];
  put(objectOf('ResourceSet', 'buckets', { spec: { dependsOn } }));
  expect(get('buckets', 'ResourceSet')?.warnings).toEqual([]);
});
