import type { Ref } from '../../api/ref';
import { type Workloads, workloadRef } from '../workloads/workloads';

/** A hidden workload still counts, since its owner would look well without it. Its name and its words go. */
export function filterWorkloads(
  cluster: string,
  workloads: Workloads | null,
  canSee: (ref: Ref) => boolean,
): Workloads | null {
  if (!workloads?.unready.length) return workloads;
  const unready = workloads.unready.map((workload) => {
    if (!canSee(workloadRef(cluster, workload)))
      return { ...workload, namespace: '', name: '', reason: null, message: null };
    const { reason } = workload;
    const pod = reason && { cluster, kind: 'Pod', namespace: reason.namespace, name: reason.pod };
    return pod && !canSee(pod) ? { ...workload, reason: null } : workload;
  });
  return { ...workloads, unready };
}
