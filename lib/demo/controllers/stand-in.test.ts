import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import type { JsonObject } from '../../formats/json';
import { MemoryCluster } from '../api-server/memory-cluster';
import { type KubeObject, refOf } from '../cluster';
import {
  configMap,
  dependsOn,
  gitRepository,
  helmRelease,
  helmRepository,
  kustomization,
  manifest,
  namespace,
} from '../world/manifests';
import { World } from '../world/world';
import { conditionOf, type FluxObject, FORCE_AT, REQUESTED_AT, RESET_AT } from './flux-api';
import { StandIn } from './stand-in';

let world: World;
let cluster: MemoryCluster;
let standIn: StandIn;
let errors: unknown[];
let requests = 0;

const infra = gitRepository('infra');
const apps = kustomization('apps');
const read = async (object: KubeObject): Promise<FluxObject> => (await cluster.get(refOf(object))) as FluxObject;
const reason = async (object: KubeObject, type = 'Ready'): Promise<string | undefined> =>
  conditionOf(await read(object), type)?.reason;

async function apply(...objects: KubeObject[]): Promise<void> {
  for (const object of objects) await cluster.apply(object, { manager: 'test' });
  await standIn.quiet();
}

async function patch(object: KubeObject, change: JsonObject): Promise<FluxObject> {
  await cluster.patch(refOf(object), change, { manager: 'flux' });
  await standIn.quiet();
  return read(object);
}

async function remove(object: KubeObject): Promise<void> {
  await cluster.delete(refOf(object));
  await standIn.quiet();
}

function request(object: KubeObject, ...also: string[]): Promise<FluxObject> {
  const at = `request-${++requests}`;
  return patch(object, {
    metadata: { annotations: Object.fromEntries([REQUESTED_AT, ...also].map((key) => [key, at])) },
  });
}

beforeEach(async () => {
  world = new World();
  cluster = new MemoryCluster('folly');
  errors = [];
  const timing = { dependencyMs: 1, workMs: 0, healthMs: 8, retryMs: null, intervals: false };
  standIn = new StandIn({ cluster, world, timing, onError: (error) => errors.push(error) });
  await standIn.start();
  await apply(namespace('flux-system'), infra, helmRepository('charts'));
});

afterEach(async () => {
  await standIn.stop();
  expect(errors).toEqual([]);
});

describe('a Kustomization', () => {
  const broken = { reason: 'BuildFailed', message: 'kustomize build failed: bad' };

  it('passes through Unknown even when nothing has changed', async () => {
    await apply(apps);
    const seen: unknown[] = [];
    await cluster.watch(apps, (object) => seen.push(conditionOf(object as FluxObject, 'Ready')?.status));
    await request(apps);
    expect(seen).toEqual(['True', 'True', 'Unknown', 'True']);
  });

  it('keeps observedGeneration at -1 until it first succeeds, but echoes every request', async () => {
    world.fail('Kustomization/apps', broken);
    await apply(apps);
    const failed = await request(apps);
    expect(failed.status).toMatchObject({ observedGeneration: -1, lastHandledReconcileAt: `request-${requests}` });
    expect(failed.status?.conditions).toMatchObject([
      { type: 'Reconciling', reason: 'ProgressingWithRetry' },
      { type: 'Ready', status: 'False', observedGeneration: 1 },
    ]);
    expect(failed.status?.history).toBeUndefined();
  });

  it('fails from one commit until the one that fixes it, and only once they are fetched', async () => {
    await apply(apps);
    world.fail('Kustomization/apps', broken, { from: world.commit() });
    expect(conditionOf(await request(apps), 'Ready')?.status).toBe('True');
    await request(infra);
    const fixed = world.commit();
    world.fix('Kustomization/apps', { from: fixed });
    expect(conditionOf(await request(apps), 'Ready')?.reason).toBe('BuildFailed');
    await request(infra);
    expect((await read(apps)).status).toMatchObject({
      lastAppliedRevision: `refs/heads/main@sha1:${fixed}`,
      history: [{ totalReconciliations: 3, metadata: { revision: `refs/heads/main@sha1:${fixed}` } }],
    });
  });

  it('stays Ready on the last artifact of a failing source', async () => {
    await apply(apps);
    world.fail('GitRepository/infra', { reason: 'GitOperationFailed', message: 'unreachable' });
    await request(infra);
    await request(apps);
    expect([await reason(infra), await reason(apps)]).toEqual(['GitOperationFailed', 'ReconciliationSucceeded']);
  });

  it('is blocked by a suspended dependency from the next commit on', async () => {
    const after = kustomization('after', dependsOn('apps'));
    await apply(after, apps);
    await patch(apps, { spec: { suspend: true } });
    expect(conditionOf(await request(after), 'Ready')?.status).toBe('True');
    world.commit();
    await request(infra);
    expect(conditionOf(await read(after), 'Ready')?.message).toBe(
      "dependency 'flux-system/apps' revision is not up to date",
    );
  });

  it('applies nothing when one object is refused, and keeps its inventory', async () => {
    world.build('Kustomization/apps', [configMap('old')]);
    await apply(apps);
    world.build('Kustomization/apps', [configMap('new'), manifest('example.com/v1', 'Widget', 'main')]);
    expect((await request(apps)).status?.inventory?.entries).toEqual([{ id: 'flux-system_old__ConfigMap', v: 'v1' }]);
    expect(await read(configMap('new'))).toBeNull();
  });

  it('prunes what has left it, unless prune was off at the time', async () => {
    world.build(
      'Kustomization/apps',
      ['a', 'b'].map((name) => configMap(name)),
    );
    await apply(apps);
    world.build('Kustomization/apps', [configMap('b')]);
    await request(apps);
    world.build('Kustomization/apps', []);
    await patch(apps, { spec: { prune: false } });
    await patch(apps, { spec: { prune: true } });
    expect(await read(configMap('a'))).toBeNull();
    expect((await read(configMap('b'))).metadata.labels).toMatchObject({ 'kustomize.toolkit.fluxcd.io/name': 'apps' });
  });

  it.each([
    [{}, false],
    [{ suspend: true }, true],
    [{ prune: false }, true],
    [{ prune: false, deletionPolicy: 'Delete' }, false],
    [{ deletionPolicy: 'Orphan' }, true],
    [{ serviceAccountName: 'gone' }, true],
  ])('deleted with %j leaves its objects: %s', async (spec, left) => {
    world.build('Kustomization/apps', [configMap('a')]);
    await apply(apps);
    await patch(apps, { spec });
    await remove(apps);
    expect([await read(apps), (await read(configMap('a'))) !== null]).toEqual([null, left]);
  });

  it('stays Terminating until its controller is back', async () => {
    await apply(apps);
    standIn.setRunning('kustomize-controller', false);
    await remove(apps);
    expect((await read(apps)).metadata.finalizers).toEqual(['finalizers.fluxcd.io']);
    standIn.setRunning('kustomize-controller', true);
    await standIn.quiet();
    expect(await read(apps)).toBeNull();
  });
});

describe('a HelmRelease', () => {
  const web = helmRelease('web', { version: '1.x' });
  const upgradeFails = (): void =>
    world.fail('HelmRelease/web', { reason: 'UpgradeFailed', message: 'no' }, { chartVersion: '1.1.0' });
  async function publish(): Promise<FluxObject> {
    world.registry.publishChart('web', '1.1.0');
    await request(helmRepository('charts'));
    return read(web);
  }

  it('stalls after one failure, and tries again only when reset or forced', async () => {
    await apply(web);
    upgradeFails();
    const failed = await publish();
    expect(failed.status?.history).toMatchObject([
      { chartVersion: '1.1.0', status: 'failed' },
      { chartVersion: '1.0.0', status: 'deployed' },
    ]);
    expect(conditionOf(failed, 'Stalled')?.message).toBe('Failed to upgrade after 1 attempt(s)');
    expect((await request(web, FORCE_AT)).status).toMatchObject({
      upgradeFailures: 2,
      lastHandledForceAt: `request-${requests}`,
    });
    world.fix('HelmRelease/web');
    expect(conditionOf(await request(web), 'Stalled')?.reason).toBe('RetriesExceeded');
    await request(web, RESET_AT);
    expect([await reason(web), await reason(web, 'Stalled')]).toEqual(['UpgradeSucceeded', undefined]);
  });

  it('ends not Ready with RollbackSucceeded when it has retries, with the cause in Released', async () => {
    await apply(helmRelease('web', { version: '1.x', upgrade: { remediation: { retries: 2 } } }));
    upgradeFails();
    const failed = await publish();
    expect(failed.status?.conditions).toMatchObject([
      { type: 'Stalled', message: 'Failed to upgrade after 3 attempt(s)' },
      { type: 'Ready', status: 'False', reason: 'RollbackSucceeded' },
      { type: 'Released', reason: 'UpgradeFailed' },
      { type: 'Remediated', status: 'True' },
    ]);
    expect(failed.status?.history?.[0]).toMatchObject({ version: 7, chartVersion: '1.0.0', status: 'deployed' });
  });

  it('waits for a chart whose repository is missing, without observing its generation', async () => {
    await apply(helmRelease('web', { repository: 'elsewhere' }));
    expect([await reason(web), (await read(web)).status?.observedGeneration]).toEqual(['SourceNotReady', -1]);
    await apply(helmRepository('elsewhere', { type: 'oci' }));
    expect(await reason(web)).toBe('InstallSucceeded');
  });

  it('takes its workloads, its record and its chart with it', async () => {
    await apply(web);
    const types = [
      ['v1', 'Pod'],
      ['v1', 'Secret'],
      ['source.toolkit.fluxcd.io/v1', 'HelmChart'],
    ] as const;
    const counts = (): Promise<number[]> =>
      Promise.all(types.map(async ([apiVersion, kind]) => (await cluster.list({ apiVersion, kind })).length));
    expect(await counts()).toEqual([1, 1, 1]);
    await remove(web);
    expect(await counts()).toEqual([0, 0, 0]);
  });
});
