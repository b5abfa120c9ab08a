import type { Ref } from '../../api/ref';
import { isApplier } from '../../flux/kinds';
import type { FluxObject } from '../../flux/object';
import { describeRef } from '../../flux/ref';
import { type PodProblem, podAdvice } from '../diagnosis/pod-problem';
import { naming, type Text } from '../permissions/mentions';

/** `loading` lasts until the watches are known to have caught up with the owner's last run. */
export const WORKLOAD_CHECKS = ['checked', 'loading', 'forbidden', 'remote'] as const;

/** What is wrong with a workload, as far as its own status says. */
export const WORKLOAD_FAULTS = ['missing', 'stalled', 'unavailable', 'job-failed', 'unbound'] as const;

/** A Deployment, StatefulSet, DaemonSet, Job or PersistentVolumeClaim that has not rolled out. */
export interface UnreadyWorkload {
  kind: string;
  /** With `name`, empty for a viewer who may not see the workload. */
  namespace: string;
  name: string;
  state: 'progressing' | 'failed';
  /** Null while it is progressing. */
  fault: (typeof WORKLOAD_FAULTS)[number] | null;
  /** The worst of its Pods. Null where none has a problem, or the viewer may not see Pods. */
  reason: PodProblem | null;
  /** The workload's own words, such as a quota's refusal. */
  message: string | null;
  /** When this state began. */
  since: string;
  /** When Flux last changed it, by `managedFields`, or else its creation. Null if it is missing. */
  appliedAt: string | null;
  /** Whether its present spec has never rolled out. If false, it had, and lost Pods later. */
  newSpec: boolean;
}

/** The workloads that a Kustomization or HelmRelease applied. */
export interface Workloads {
  check: (typeof WORKLOAD_CHECKS)[number];
  /** Failed first. Whatever `check` says, this holds what is known. */
  unready: readonly UnreadyWorkload[];
}

/** Shared, since nearly every entry has it. */
export const ROLLED_OUT: Workloads = { check: 'checked', unready: [] };
const REMOTE: Workloads = { check: 'remote', unready: [] };

/** What can be said of an object's workloads without reading any. */
export const withoutReading = ({ kind, remote }: FluxObject): Workloads | null =>
  !isApplier(kind) ? null : remote ? REMOTE : ROLLED_OUT;

const FAULT_WORDS: Record<(typeof WORKLOAD_FAULTS)[number], string> = {
  missing: 'does not exist',
  stalled: 'cannot finish its rollout',
  unavailable: 'has no available Pod',
  'job-failed': 'has failed',
  unbound: 'has no volume',
};

export const workloadRef = (cluster: string, { kind, namespace, name }: UnreadyWorkload): Ref => ({
  cluster,
  kind,
  namespace,
  name,
});

/** A clause, such as "Deployment shop/web cannot finish its rollout: image web:2 cannot be pulled". */
export function describeWorkload(cluster: string, workload: UnreadyWorkload): Text {
  const { fault, reason, message, name } = workload;
  const words = fault ? FAULT_WORDS[fault] : 'is rolling out';
  const unnamed = `a workload ${words}`;
  if (!name) return unnamed;
  const ref = workloadRef(cluster, workload);
  const named = naming([ref], `${describeRef(ref)} ${words}${message ? ` (${message})` : ''}`, unnamed);
  if (!reason) return named;
  const pod = { cluster, kind: 'Pod', namespace: reason.namespace, name: reason.pod };
  return naming([ref, pod], `${describeRef(ref)} ${words}: ${podAdvice(reason).clause}`, named);
}
