import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { type KubeObject, refOf } from '../../lib/demo/cluster';
import { sizedPast } from '../../lib/demo/fleet/sized';
import { Simulation } from '../../lib/demo/simulation';
import type { ControlPlane } from './control-plane';
import type { FluxCluster } from './flux-cluster';
import { until } from './until';

const CONCURRENCY = 16;
const manager = 'kustomize-controller';

/** Writes an object and its status through the API server. */
export async function copy({ api }: FluxCluster, { status, ...object }: KubeObject): Promise<KubeObject> {
  const { name, namespace, labels } = object.metadata;
  const applied = await api.apply({ ...object, metadata: { name, namespace, labels } }, { manager });
  if (object.kind === 'Namespace') return applied;
  return (await api.patch(refOf(applied), { status }, { manager, subresource: 'status' })) ?? applied;
}

/** The last object goes through the API server. The rest, which are of its kind, go to etcd with its `managedFields`. */
export async function plantAlike(cluster: FluxCluster, plane: ControlPlane, objects: KubeObject[]): Promise<void> {
  const last = objects.at(-1);
  if (!last) return;
  const { apiVersion, kind, metadata } = await copy(cluster, last);
  const list = await cluster.api.pathOf({ apiVersion, kind });
  const [, , group, , plural] = list.split('/');
  await plane.cluster(cluster.name).plant(
    objects.slice(0, -1).map((object) => {
      const { name, namespace, labels } = object.metadata;
      const own = { name, namespace, labels, uid: randomUUID(), resourceVersion: undefined };
      return [`${group}/${plural}/${namespace}/${name}`, { ...object, metadata: { ...metadata, ...own } }];
    }),
  );
  // A list waits until the API server's cache has caught up.
  await until(() => cluster.api.request('GET', `${list}?limit=1`).catch(() => null), `the planted ${plural}`);
}

/**
 * Reconciles a fleet of this many Flux objects in memory and copies the outcome to each cluster. What their inventories
 * list is not copied, but for Namespaces.
 */
export async function seedSizedFleet(clusters: FluxCluster[], plane: ControlPlane, objectsEach: number): Promise<void> {
  const simulation = new Simulation({ repositoryDir: null, events: false });
  const template = await simulation.add('template');
  await simulation.play(sizedPast(objectsEach));
  await simulation.stop();
  const namespaces = await template.list({ apiVersion: 'v1', kind: 'Namespace' });
  const objects: KubeObject[] = simulation.standIns.flatMap((standIn) => standIn.all());
  await Promise.all(
    clusters.map(async (cluster) => {
      await pLimit(CONCURRENCY).map(namespaces, (object) => copy(cluster, object));
      for (const kind of new Set(objects.map((object) => object.kind))) {
        const alike = objects.filter((object) => object.kind === kind);
        await plantAlike(cluster, plane, alike);
      }
    }),
  );
}
