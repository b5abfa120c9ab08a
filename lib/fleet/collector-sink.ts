import type { Workloads } from '../analysis/workloads/workloads';
import type { Cluster } from '../api/cluster';
import type { Ref } from '../api/ref';
import type { FluxObject } from '../flux/object';

/** Where collectors report. Calls are cheap: the receiver batches what it derives from them. */
export interface FleetSink {
  /** A cluster is new or its state changed. It is also called as `lastSeenAt` advances. */
  setCluster(cluster: Cluster): void;
  /** The cluster's context left the kubeconfig. This is no deletion of its objects. */
  removeCluster(name: string): void;
  upsert(object: FluxObject): void;
  remove(ref: Ref): void;
  /** The verdict on the workloads of a Kustomization or HelmRelease that the sink already has. */
  setWorkloads(owner: Ref, workloads: Workloads): void;
  /** A complete list of one kind, in one namespace or (null) in all: what is not in it is gone. */
  replace(cluster: string, kind: string, namespace: string | null, objects: FluxObject[]): void;
  /** A kind can no longer be read. Its objects leave the view, and this is no deletion either. */
  forget(cluster: string, kind: string, namespace: string | null): void;
}
