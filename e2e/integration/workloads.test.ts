/** Workloads on a real API server. No controller runs, so each test writes the statuses that it is about. */
import { once } from 'node:events';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ROLLED_OUT } from '../../lib/analysis/workloads/workloads';
import { type KubeObject, refOf, timestamp } from '../../lib/demo/cluster';
import {
  deployment,
  gitRepository,
  helmRelease,
  kustomization,
  manifest,
  namespace,
} from '../../lib/demo/world/manifests';
import { FLUX_KINDS } from '../../lib/flux/kinds';
import { detailFingerprint } from '../../lib/history/record/object-fingerprints';
import { type ControlPlane, startControlPlane } from '../lab/control-plane';
import { startFaultProxy } from '../lab/fault-proxy';
import { HttpCluster } from '../lab/http-cluster';
import { until } from '../lab/until';
import { QUICK_TIMINGS } from '../support/collected';
import { runHeadway, scratchDir, serveInProcess } from '../support/headway';
import { grant, KUSTOMIZE } from '../support/kube-objects';
import { contextFor, writeKubeconfig } from '../support/kubeconfig';
import { BEHIND_PROXY, user } from '../support/signed-in';

const APPS = { cluster: 'folly', kind: 'Kustomization', namespace: 'shop', name: 'apps' };
const PATH = 'resources/folly/Kustomization/shop/apps';
const FLUX_GROUPS = [KUSTOMIZE, 'source.toolkit.fluxcd.io', 'helm.toolkit.fluxcd.io'];
const READ = ['get', 'list', 'watch'];

let plane: ControlPlane;
let api: HttpCluster;
let builds = 0;

async function write(object: KubeObject, status: object) {
  const applied = await api.apply(object, { manager: 'kustomize-controller' });
  const observed = { observedGeneration: applied.metadata.generation, ...status };
  await api.patch(refOf(object), { status: observed }, { manager: 'controller', subresource: 'status' });
}

const condition = (type: string, status: string, reason: string) => {
  const now = timestamp(Date.now());
  return { type, status, reason, message: '', lastTransitionTime: now };
};

/** Flux says that it has applied new manifests, which hold the Deployment `ledger`. */
function applied(spec: object = {}) {
  const now = timestamp(Date.now());
  const run = { firstReconciled: now, lastReconciled: now, lastReconciledDuration: '1s', totalReconciliations: 1 };
  return write(kustomization('shop/apps', spec), {
    conditions: [condition('Ready', 'True', 'ReconciliationSucceeded')],
    inventory: { entries: [{ id: 'shop_ledger_apps_Deployment', v: 'v1' }] },
    history: [{ ...run, digest: `sha256:${++builds}`, lastReconciledStatus: 'ReconciliationSucceeded' }],
  });
}

function ledger(tag: number, reason: string, { replicas = 1, available = 1 } = {}) {
  const progressing = condition('Progressing', reason === 'ProgressDeadlineExceeded' ? 'False' : 'True', reason);
  return write(deployment('shop/ledger', `registry.example.com/books:${tag}`, { replicas }), {
    ...{ replicas, updatedReplicas: replicas, readyReplicas: available, availableReplicas: available },
    conditions: [progressing],
  });
}

async function addPod(app: string, image: string, waiting: object) {
  const container = { name: 'app', image };
  const pod = manifest('v1', 'Pod', `shop/${app}-x7`, { spec: { containers: [container] } });
  pod.metadata.labels = { 'app.kubernetes.io/name': app };
  await write(pod, {
    containerStatuses: [{ ...container, imageID: '', ready: false, restartCount: 0, state: { waiting } }],
  });
  return pod;
}

async function stall() {
  await ledger(2, 'ProgressDeadlineExceeded', { available: 0 });
  const waiting = { reason: 'CreateContainerConfigError', message: 'secret "takings" not found' };
  await addPod('ledger', 'registry.example.com/books:2', waiting);
}

/** Begins each test with a Deployment that has rolled out. */
async function serve(flags: Record<string, unknown> = {}, prepare = async () => {}, timings: object = {}) {
  await api.delete(refOf(kustomization('shop/apps')));
  await ledger(1, 'NewReplicaSetAvailable');
  await applied();
  await prepare();
  return restart(flags, timings);
}

async function restart(flags: Record<string, unknown>, timings: object = {}) {
  const collectorTimings = { ...QUICK_TIMINGS, ...timings };
  const server = await serveInProcess({ kubeconfig: [plane.kubeconfig], ...flags }, { collectorTimings });
  onTestFinished(() => server.stop());
  await until(() => server.fleet.view.clusters()[0]?.synced, 'the first lists');
  return server;
}

async function throughProxy() {
  const proxy = await startFaultProxy(plane.cluster('folly'), plane.authority);
  onTestFinished(proxy.stop);
  const folly = contextFor({ ...plane.cluster('folly'), server: proxy.server });
  return { proxy, kubeconfig: [writeKubeconfig(join(scratchDir(), 'config'), { folly })] };
}

beforeAll(async () => {
  plane = await startControlPlane({ clusters: ['folly'], users: { 'flux-only': [] } });
  api = new HttpCluster(plane.cluster('folly'));
  for (const name of ['shop', 'flux-system']) await api.apply(namespace(name), { manager: 'test' });
  await api.apply(manifest('v1', 'ServiceAccount', 'shop/default'), { manager: 'test' });
  await write(gitRepository('infra'), { conditions: [condition('Ready', 'True', 'Succeeded')] });
  const controller = deployment('kustomize-controller', 'ghcr.io/fluxcd/kustomize-controller:v1.9.4');
  for (const name of ['kustomize-controller', 'source-controller']) {
    const running = { replicas: 1, readyReplicas: 1, availableReplicas: 1 };
    await write({ ...controller, metadata: { ...controller.metadata, name } }, running);
  }
});

afterAll(async () => {
  api?.close();
  await plane?.stop();
});

test("Flux's Ready never counts before the watch has delivered the Deployment that it applied", async () => {
  const { proxy, kubeconfig } = await throughProxy();
  const gate = new EventTarget();
  const after = once(gate, 'open');
  proxy.inject(({ watch, url }) => watch && url.pathname === '/apis/apps/v1/deployments' && { after });
  const server = await serve({ kubeconfig });
  await server.waitFor('verdict', ({ level }) => level === 'ok');
  const seen: string[] = [];
  server.fleet.subscribe(() => {
    const { workloads } = server.fleet.view.get(APPS);
    seen.push(workloads === ROLLED_OUT ? 'rolled out' : `${workloads.check} ${workloads.unready.length}`);
  });

  await ledger(2, 'ReplicaSetUpdated', { available: 0 });
  await applied();
  const asked = () =>
    proxy.requests.some(({ url }) => url.searchParams.get('fieldSelector') === 'metadata.name=ledger');
  await until(asked, 'Headway to ask how new the Deployment is');
  await server.waitFor('verdict', ({ level }) => level === 'progressing');
  expect(seen.at(-1)).toBe('loading 0');
  gate.dispatchEvent(new Event('open'));
  await until(() => seen.at(-1) === 'checked 1', 'the rollout to show');
  expect(seen.slice(seen.indexOf('loading 0'))).not.toContain('rolled out');
  await ledger(2, 'NewReplicaSetAvailable');
  await server.waitFor('verdict', ({ level }) => level === 'ok');
});

test('a failure reaches the overview, the command, a link, its badge and the metrics; only then are Pods read', async () => {
  const { proxy, kubeconfig } = await throughProxy();
  const server = await serve({ kubeconfig });
  await server.waitFor('verdict', ({ level }) => level === 'ok');
  const { body: link } = await server.post('shares', { scope: APPS, mode: 'live' });
  const podReads = () => proxy.requests.filter(({ url }) => url.pathname.endsWith('/shop/pods'));
  expect(podReads()).toEqual([]);

  await stall();
  const { verdict, incidents } = await server.waitFor('overview', (all) => JSON.stringify(all).includes('takings'));
  expect(verdict).toEqual({ level: 'failing', sentence: 'A workload of apps is failing on folly.' });
  expect(incidents.items).toMatchObject([{ type: 'workload', cause: 'workload-stalled', root: APPS }]);
  expect(podReads()[0].url.searchParams.get('labelSelector')).toBe('app.kubernetes.io/name=ledger');
  expect(await server.get(PATH)).toMatchObject({ status: 'ready', warnings: [{ code: 'workload-failing' }] });
  expect((await server.get(`${PATH}/inventory`)).items).toMatchObject([{ name: 'ledger', health: 'failed' }]);
  const { code, stdout } = await runHeadway(['status', '--url', server.url]);
  expect([code, stdout]).toEqual([1, expect.stringContaining('secret "takings" not found')]);
  expect(await (await fetch(`${link.url}/badge.svg`)).text()).toContain(': failing');
  const shared = await (await fetch(`${link.url}/status.json`)).text();
  expect(shared).toContain('Rollout stalled');
  expect(shared).not.toMatch(/ledger|takings/);
  expect(await (await server.request('/metrics')).text()).toContain('headway_workloads_failing{cluster="folly"} 1');
});

test('workloads that may not be read, or are on another cluster, are not checked, until they may be', async () => {
  const { request } = plane.cluster('folly');
  const apiGroups = [...new Set(FLUX_KINDS.map(({ group }) => group))];
  await grant(request, { user: 'flux-only', verbs: READ, apiGroups });
  const server = await serve({ kubeconfig: [await plane.kubeconfigOf('flux-only')], namespace: ['shop'] }, stall);
  const { sentence } = await server.waitFor('verdict', ({ level }) => level === 'ok');
  expect(sentence).toContain('The workloads of 1 object on folly are not checked.');
  expect((await server.get(PATH)).workloads).toEqual({ check: 'forbidden', unready: [] });

  // Only in one namespace, and without Pods.
  await grant(request, { user: 'flux-only', verbs: READ, apiGroups: ['apps'], namespace: 'shop' });
  const { workloads } = await server.waitFor(PATH, (detail) => detail.workloads.check === 'checked');
  expect(workloads.unready).toMatchObject([{ summary: 'Deployment shop/ledger cannot finish its rollout.' }]);

  await applied({ kubeConfig: { secretRef: { name: 'elsewhere' } } });
  expect((await server.waitFor(PATH, (detail) => detail.remote)).workloads).toEqual({ check: 'remote', unready: [] });
});

test('a watch on workloads that stops delivering is no green', async () => {
  const { proxy, kubeconfig } = await throughProxy();
  const server = await serve({ kubeconfig }, undefined, { watchSeconds: 1, staleAfterMs: 3000 });
  await server.waitFor('verdict', ({ level }) => level === 'ok');
  proxy.inject(({ url }) => url.pathname === '/apis/apps/v1/deployments' && { answer: { status: 500 } });
  await server.waitFor('verdict', ({ level, sentence }) => level === 'attention' && sentence.includes('deployments'));
  proxy.heal();
  await server.waitFor('verdict', ({ level }) => level === 'ok');
});

test('a viewer learns that a workload fails, and its name and its Pod only with the right to list them', async () => {
  const { request } = plane.cluster('folly');
  const rights = { flux: FLUX_GROUPS, apps: [...FLUX_GROUPS, 'apps'], pods: [...FLUX_GROUPS, 'apps', ''] };
  for (const [name, apiGroups] of Object.entries(rights))
    await grant(request, { user: `sso:${name}`, verbs: ['list'], apiGroups, namespace: 'shop' });
  const server = await serve({ ...BEHIND_PROXY, userPrefix: 'sso:', groupPrefix: 'sso:' }, stall);
  const summaryFor = async (name: string, words: string) => {
    const { items } = await server.as(user(name)).waitFor('incidents', (all) => JSON.stringify(all).includes(words));
    return items[0].diagnosis.summary;
  };
  expect(await summaryFor('pods', 'takings')).toContain('container app of Pod shop/ledger-x7 cannot be created');
  expect(await summaryFor('apps', 'ledger')).toBe('Deployment shop/ledger cannot finish its rollout.');
  expect(await summaryFor('flux', 'rollout')).toBe('A workload cannot finish its rollout.');

  await server.as(user('flux')).waitFor('history?type=incident', ({ total }) => total > 0);
  const at = `at=${new Date().toISOString()}`;
  const paths = [
    'overview',
    'incidents',
    'resources',
    PATH,
    'graph?cluster=folly',
    'history',
    'history/handover',
    '/metrics',
  ];
  for (const path of [...paths, `overview?${at}`, `${PATH}?${at}`]) {
    const [flux, apps] = await Promise.all(['flux', 'apps'].map((name) => server.as(user(name)).request(path)));
    expect([path, flux.status, apps.status]).toEqual([path, 200, 200]);
    expect.soft(await flux.text(), path).not.toMatch(/ledger|takings|books/);
    expect.soft(await apps.text(), path).not.toMatch(/ledger-x7|takings/);
  }
  expect((await server.as(user('flux')).get('resources?q=ledger')).total).toBe(0);
});

test('history keeps a failure across a restart as one incident, and nothing of scaling and restarts', async () => {
  const flags = { dataDir: scratchDir() };
  const server = await serve(flags);
  await server.waitFor('verdict', ({ level }) => level === 'ok');
  await server.waitFor('history', ({ items }) => items.some(({ name }) => name === 'apps'));
  const recorded = detailFingerprint(server.fleet.view.get(APPS));
  for (const available of [0, 1, 0, 1]) {
    await ledger(1, 'NewReplicaSetAvailable', { available });
    await server.waitFor(PATH, ({ workloads }) => workloads.unready.length === 1 - available);
    expect((await server.get('verdict')).level).toBe('ok');
    expect(detailFingerprint(server.fleet.view.get(APPS))).toBe(recorded);
  }
  const well = new Date().toISOString();
  await stall();
  await server.waitFor('history?type=incident', ({ items }) => items.length > 0);
  await server.waitFor('incidents', (all) => JSON.stringify(all).includes('takings'));
  const failing = new Date().toISOString();
  await server.stop();

  const again = await restart(flags);
  await again.waitFor('verdict', ({ level }) => level === 'failing');
  expect((await again.get(`overview?at=${well}`)).verdict.level).toBe('ok');
  expect((await again.get(`overview?at=${failing}`)).incidents.items).toMatchObject([{ cause: 'workload-stalled' }]);
  await ledger(3, 'NewReplicaSetAvailable');
  const { items } = await again.waitFor('history?type=incident', (all) => all.items[0].status === 'closed');
  expect(items.map(({ status }) => status)).toEqual(['closed', 'opened']);
  const feed = await again.get('history/feed?category=failed,recovered');
  expect(feed.items.map(({ title }) => title)).toEqual([
    'The workloads of Kustomization shop/apps recovered',
    'A workload of Kustomization shop/apps failed',
  ]);
});

test('a release without an inventory is followed by its labels, and its Pod is named after a rollback has deleted it', async () => {
  const server = await serve();
  const path = 'resources/folly/HelmRelease/shop/till';
  const release = (...conditions: object[]) => write(helmRelease('shop/till'), { conditions });
  const labels = { 'helm.toolkit.fluxcd.io/name': 'till', 'helm.toolkit.fluxcd.io/namespace': 'shop' };
  const till = (tag: number, availableReplicas: number) => {
    const workload = deployment('shop/till', `registry.example.com/till:${tag}`);
    const status = { replicas: 1, updatedReplicas: 1, readyReplicas: availableReplicas, availableReplicas };
    return write({ ...workload, metadata: { ...workload.metadata, labels } }, status);
  };
  await till(1, 1);
  await release(condition('Ready', 'Unknown', 'Progressing'));
  await server.waitFor(path, ({ workloads }) => workloads.check === 'checked');
  await till(2, 0);
  const pod = await addPod('till', 'registry.example.com/till:2', { reason: 'ImagePullBackOff' });
  await server.waitFor(path, ({ workloads }) => workloads.unready[0]?.summary.includes('till:2'));

  await api.delete(refOf(pod));
  await till(1, 1);
  await server.waitFor(path, ({ workloads }) => workloads.unready.length === 0);
  await release(
    condition('Ready', 'False', 'RollbackSucceeded'),
    condition('Remediated', 'True', 'RollbackSucceeded'),
    condition('Stalled', 'True', 'RetriesExceeded'),
    { ...condition('Released', 'False', 'UpgradeFailed'), message: 'Helm upgrade failed: context deadline exceeded' },
  );
  const { diagnosis } = await server.waitFor(path, ({ status }) => status === 'failed');
  expect(diagnosis.summary).toContain('image registry.example.com/till:2 cannot be pulled');
});
