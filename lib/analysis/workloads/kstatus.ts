/**
 * A workload's health by its own status, following `pkg/kstatus/status/core.go` of fluxcd/cli-utils. It differs where
 * kstatus would mislead: a Job is not ready until it completes, and `OnDelete` waits for Pods but not for updates.
 */
import { type JsonObject, number, record, records, text } from '../../formats/json';

export interface WorkloadHealth {
  health: 'ready' | 'reconciling' | 'failed' | 'suspended';
  /** Not redacted. */
  detail: string | null;
}

export interface Replicas {
  wanted: number;
  /** Of any version. */
  existing: number;
  available: number;
  updated: number;
  /** How many are to be updated: fewer than `wanted` with a partition or `OnDelete`. */
  toUpdate: number;
}

export const conditionIn = (status: JsonObject, type: string, value?: string): JsonObject | undefined =>
  records(status.conditions).find((each) => each.type === type && (value === undefined || each.status === value));

export function isSpecObserved(object: JsonObject): boolean {
  const observed = number(record(object.status).observedGeneration);
  return observed !== null && observed >= (number(record(object.metadata).generation) ?? 0);
}

/** For a Deployment, StatefulSet, DaemonSet or ReplicaSet. */
export function replicasOf(kind: string, object: JsonObject): Replicas {
  const [spec, status] = [record(object.spec), record(object.status)];
  const count = (field: string): number => number(status[field]) ?? 0;
  const strategy = record(spec.updateStrategy);
  const daemons = kind === 'DaemonSet';
  const wanted = daemons ? count('desiredNumberScheduled') : (number(spec.replicas) ?? 1);
  const kept = strategy.type === 'OnDelete' ? wanted : (number(record(strategy.rollingUpdate).partition) ?? 0);
  return {
    wanted,
    existing: daemons ? wanted : count('replicas'),
    available: count(daemons ? 'numberAvailable' : kind === 'StatefulSet' ? 'readyReplicas' : 'availableReplicas'),
    updated: count(daemons ? 'updatedNumberScheduled' : kind === 'ReplicaSet' ? 'replicas' : 'updatedReplicas'),
    toUpdate: Math.max(0, wanted - kept),
  };
}

/** Whether the status itself shows that Pods of a new template are still being rolled out. */
export function isUpdating(kind: string, object: JsonObject): boolean {
  const status = record(object.status);
  const { wanted, existing, updated, toUpdate } = replicasOf(kind, object);
  if (kind === 'DaemonSet') return updated < toUpdate;
  if (kind === 'StatefulSet') {
    return (
      status.currentRevision !== status.updateRevision && (updated < toUpdate || (toUpdate > 0 && toUpdate === wanted))
    );
  }
  // The reason stays NewReplicaSetAvailable through scaling and lost Pods.
  const reason = conditionIn(status, 'Progressing')?.reason ?? 'NewReplicaSetAvailable';
  return updated < existing || (reason !== 'NewReplicaSetAvailable' && reason !== 'DeploymentPaused');
}

function replicatedHealth(kind: string, object: JsonObject): WorkloadHealth {
  if (!isSpecObserved(object)) return { health: 'reconciling', detail: 'Its current spec is not yet observed' };
  const status = record(object.status);
  const progressing = conditionIn(status, 'Progressing');
  if (progressing?.status === 'False') {
    return { health: 'failed', detail: text(progressing.message) ?? text(progressing.reason) };
  }
  const { wanted, existing, available, updated, toUpdate } = replicasOf(kind, object);
  const done = existing <= wanted && available >= wanted && updated >= toUpdate && !isUpdating(kind, object);
  const refusal = done ? null : text(conditionIn(status, 'ReplicaFailure', 'True')?.message);
  return { health: done ? 'ready' : 'reconciling', detail: refusal ?? `${available} of ${wanted} ready` };
}

function jobHealth(job: JsonObject): WorkloadHealth {
  const status = record(job.status);
  const failed = conditionIn(status, 'Failed', 'True');
  if (failed) return { health: 'failed', detail: text(failed.message) ?? text(failed.reason) };
  if (conditionIn(status, 'Complete', 'True')) return { health: 'ready', detail: 'Complete' };
  return record(job.spec).suspend
    ? { health: 'suspended', detail: null }
    : { health: 'reconciling', detail: 'Running' };
}

/** For the kinds of `WORKLOAD_KINDS`, and a ReplicaSet. */
export function workloadHealth(kind: string, object: JsonObject): WorkloadHealth {
  if (kind === 'Job') return jobHealth(object);
  if (kind !== 'PersistentVolumeClaim') return replicatedHealth(kind, object);
  const phase = text(record(object.status).phase);
  return { health: phase === 'Bound' ? 'ready' : phase === 'Lost' ? 'failed' : 'reconciling', detail: phase };
}
