import type { Inventory } from '../../lib/api/evidence';
import type { Incident } from '../../lib/api/incident';
import type { List } from '../../lib/api/list';
import type { Resource } from '../../lib/api/resource';
import { type KubeObject, refOf, timestamp } from '../../lib/demo/cluster';
import { configMap, dependsOn, helmRelease, kustomization } from '../../lib/demo/world/manifests';
import type { FluxCluster } from '../lab/flux-cluster';
import { startLab } from '../lab/lab';
import { copy, plantAlike } from '../lab/sized-fleet';
import { until } from '../lab/until';
import { timeToShow } from './browser';
import type { Row } from './report';
import { type Server, withServer } from './server';
import { timed } from './timing';

const BASE_OBJECTS = 13;
const INVENTORY = 10_000;
const DEPTH = 5000;
const HOME = 'flux-system';

const statusOf = (status: string, reason: string, message: string): object => ({
  observedGeneration: 1,
  conditions: [
    { type: 'Ready', status, reason, message, observedGeneration: 1, lastTransitionTime: timestamp(Date.now()) },
  ],
});
const READY = statusOf('True', 'ReconciliationSucceeded', 'Applied');

const link = (n: number): KubeObject => ({
  ...kustomization(`link-${n}`, n > 0 ? dependsOn(`link-${n - 1}`) : {}),
  status: n > 0 ? statusOf('False', 'DependencyNotReady', `dependency '${HOME}/link-${n - 1}' is not ready`) : READY,
});

const reaches = (server: Server, path: string, status: string): Promise<unknown> =>
  until(
    async () => (await server.read<Resource>(path).catch(() => null))?.status === status,
    `${path} to be ${status}`,
  );

async function largeObject(server: Server, cluster: FluxCluster): Promise<Row[]> {
  const values = { lines: Array.from({ length: 10_000 }, (_, n) => `line ${n} `.padEnd(100, '.')) };
  const path = `resources/folly/HelmRelease/${HOME}/large`;
  await copy(cluster, { ...helmRelease('large', { values }), status: READY });
  await reaches(server, path, 'ready');
  return [
    ['1 MB object: its YAML on the page', await timeToShow(`${server.url}/${path}?tab=yaml`, 'apiVersion'), 'ms'],
  ];
}

async function largeInventory(server: Server, cluster: FluxCluster): Promise<Row[]> {
  const entries = Array.from({ length: INVENTORY }, (_, n) => ({ id: `${HOME}_item-${n}__ConfigMap`, v: 'v1' }));
  const path = `resources/folly/Kustomization/${HOME}/wide`;
  await cluster.apply([configMap(`${HOME}/item-0`)]);
  await copy(cluster, { ...kustomization('wide'), status: { ...READY, inventory: { entries } } });
  await reaches(server, path, 'ready');
  const shownMs = await timeToShow(`${server.url}/${path}?tab=inventory`, 'item-1');
  const { total } = await server.read<Inventory>(`${path}/inventory`);
  if (total !== INVENTORY) throw new Error(`The inventory has ${total} entries.`);
  return [['10,000-entry inventory: its first rows on the page', shownMs, 'ms']];
}

async function deepChain(server: Server, cluster: FluxCluster): Promise<Row[]> {
  const status = statusOf('False', 'BuildFailed', 'kustomize build failed');
  const blockedMs = await timed(async () => {
    await cluster.api.patch(refOf(link(0)), { status }, { manager: 'kustomize-controller', subresource: 'status' });
    await reaches(server, `resources/folly/Kustomization/${HOME}/link-${DEPTH - 1}`, 'blocked');
  });
  const { items } = await server.read<List<Incident>>('incidents');
  const incident = items.find(({ root }) => root.name === 'link-0');
  if (incident?.affectedCount !== DEPTH - 1) throw new Error(`The incident holds up ${incident?.affectedCount}.`);
  return [
    ['5,000-deep chain: its head fails, until its end is blocked', blockedMs, 'ms'],
    ['  its incident on the page', await timeToShow(`${server.url}/incidents/${incident.id}`, 'link-0'), 'ms'],
  ];
}

/** Each has to work; the times say how well. */
export async function benchExtremes(): Promise<Row[]> {
  const lab = await startLab({ clusters: ['folly'], objects: BASE_OBJECTS });
  try {
    const cluster = lab.cluster('folly');
    const chain = Array.from({ length: DEPTH }, (_, n) => link(n));
    await plantAlike(cluster, lab.plane, chain);
    return await withServer(['--kubeconfig', lab.kubeconfig], BASE_OBJECTS + DEPTH, async (server) => [
      ...(await largeObject(server, cluster)),
      ...(await largeInventory(server, cluster)),
      ...(await deepChain(server, cluster)),
    ]);
  } finally {
    await lab.stop();
  }
}
