import pLimit from 'p-limit';
import { type KubeObject, refOf } from '../../lib/demo/cluster';
import { sizedPast } from '../../lib/demo/fleet/sized';
import { Simulation } from '../../lib/demo/simulation';
import type { FluxCluster } from './flux-cluster';

const CONCURRENCY = 16;

async function copy({ api }: FluxCluster, { status, ...object }: KubeObject): Promise<void> {
  const { name, namespace, labels } = object.metadata;
  const manager = 'kustomize-controller';
  const applied = await api.apply({ ...object, metadata: { name, namespace, labels } }, { manager });
  if (object.kind !== 'Namespace') await api.patch(refOf(applied), { status }, { manager, subresource: 'status' });
}

/**
 * Reconciles a fleet of this many Flux objects in memory and copies the outcome to each cluster. That takes two requests
 * for an object, where the stand-in would take twenty. What their inventories list is not copied, but for Namespaces.
 */
export async function seedSizedFleet(clusters: FluxCluster[], objectsEach: number): Promise<void> {
  const simulation = new Simulation({ repositoryDir: null, events: false });
  const template = await simulation.add('template');
  await simulation.play(sizedPast(objectsEach));
  await simulation.stop();
  const namespaces = await template.list({ apiVersion: 'v1', kind: 'Namespace' });
  for (const batch of [namespaces, simulation.standIns.flatMap((standIn) => standIn.all())]) {
    await Promise.all(clusters.map((cluster) => pLimit(CONCURRENCY).map(batch, (object) => copy(cluster, object))));
  }
}
