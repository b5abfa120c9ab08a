import type { Cluster } from '../../lib/api/cluster';
import type { Ref } from '../../lib/api/ref';
import type { Clusters } from '../../lib/fleet/collector/clusters';
import { type CollectorOptions, startCollectors } from '../../lib/fleet/collector/start-collectors';
import type { CollectorTimings } from '../../lib/fleet/collector/timings';
import type { FleetSink } from '../../lib/fleet/collector-sink';
import type { FluxObject } from '../../lib/flux/object';

/** Quick to retry and to look again, yet patient enough that a busy machine is no fault. */
export const QUICK_TIMINGS: Partial<CollectorTimings> = {
  heartbeatMs: 300,
  minBackoffMs: 40,
  maxBackoffMs: 300,
  forbiddenBackoffMs: 500,
  settleMs: 100,
  pollMs: 200,
  tickMs: 50,
  discoveryMs: 400,
  controllerSearchMs: 1000,
};

const keyOf = ({ cluster, kind, namespace, name }: Ref): string => `${cluster} ${kind} ${namespace}/${name}`;

/** Collectors without the rest of the server, and all that they have reported. */
export class Collected implements FleetSink {
  readonly clusters: Clusters;
  readonly states = new Map<string, Cluster>();
  readonly objects = new Map<string, FluxObject>();
  /** The objects reported as deleted, as opposed to forgotten. */
  readonly deleted: string[] = [];

  constructor(options: CollectorOptions) {
    this.clusters = startCollectors({ env: {}, refreshMs: 50, timings: QUICK_TIMINGS, ...options }, this);
  }

  /** Sorted `namespace/name`. */
  names(cluster: string, kind: string): string[] {
    return this.#within(cluster, kind, null)
      .map(({ namespace, name }) => `${namespace}/${name}`)
      .sort();
  }

  setCluster(cluster: Cluster): void {
    this.states.set(cluster.name, cluster);
  }

  removeCluster(name: string): void {
    this.states.delete(name);
  }

  upsert(object: FluxObject): void {
    this.objects.set(keyOf(object), object);
  }

  remove(ref: Ref): void {
    if (this.objects.delete(keyOf(ref))) this.deleted.push(keyOf(ref));
  }

  setWorkloads(): void {}

  replace(cluster: string, kind: string, namespace: string | null, objects: FluxObject[]): void {
    const listed = new Set(objects.map(keyOf));
    for (const object of this.#within(cluster, kind, namespace)) if (!listed.has(keyOf(object))) this.remove(object);
    for (const object of objects) this.upsert(object);
  }

  forget(cluster: string, kind: string, namespace: string | null): void {
    for (const object of this.#within(cluster, kind, namespace)) this.objects.delete(keyOf(object));
  }

  #within(cluster: string, kind: string, namespace: string | null): FluxObject[] {
    return [...this.objects.values()].filter(
      (object) =>
        object.cluster === cluster && object.kind === kind && (namespace ?? object.namespace) === object.namespace,
    );
  }
}
