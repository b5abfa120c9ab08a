import { type JsonObject, number, record, records, text, time } from '../../formats/json';
import { msOrNull } from '../../formats/time';
import { type PodProblem, podProblem } from '../diagnosis/pod-problem';
import { conditionIn } from './kstatus';
import type { WorkloadName } from './workload-kinds';

/** Time for the kubelet's second try at an image, or for an operator to write a Secret. */
export const RETRY_MS = 30_000;
/** A new Pod may crash once or twice while its database starts. */
const CRASHES = 3;

/** What Headway keeps of a Pod of a workload that is unwell. Times are in milliseconds. */
export interface WorkloadPod {
  name: string;
  createdAt: number;
  /** When it last ceased to be ready; null while it is. */
  unreadyAt: number | null;
  /** Compares with `Unfinished.podRevision`. */
  revision: string | null;
  problem: PodProblem | null;
  /** From when its problem is one that will not pass by itself. */
  lastingAt: number | null;
}

function isOwnedBy({ kind, name }: WorkloadName, metadata: JsonObject): boolean {
  const [owner] = records(metadata.ownerReferences);
  if (!owner) return true;
  if (kind !== 'Deployment') return owner.kind === kind && owner.name === name;
  return owner.kind === 'ReplicaSet' && String(owner.name).replace(/-\w+$/, '') === name;
}

function lastingAt(problem: PodProblem | null, status: JsonObject, createdAt: number): number | null {
  if (problem?.type === 'image-pull' || problem?.type === 'config') {
    return (msOrNull(time(status.startTime)) ?? createdAt) + RETRY_MS;
  }
  // The kubelet restarts a container at once after a long run, so a high count alone is no loop.
  const looping = [...records(status.initContainerStatuses), ...records(status.containerStatuses)].some(
    ({ state, restartCount }) =>
      record(record(state).waiting).reason === 'CrashLoopBackOff' && (number(restartCount) ?? 0) >= CRASHES,
  );
  return problem && looping ? 0 : null;
}

/** Null for a Pod that the workload's selector matches and that is another's. */
export function readPod(workload: WorkloadName, raw: JsonObject): WorkloadPod | null {
  const [metadata, status] = [record(raw.metadata), record(raw.status)];
  const name = text(metadata.name);
  if (!name || !isOwnedBy(workload, metadata)) return null;
  const labels = record(metadata.labels);
  // An evicted Pod lingers after it has been replaced.
  const problem = status.phase === 'Failed' && workload.kind !== 'Job' ? null : podProblem(raw);
  const createdAt = msOrNull(time(metadata.creationTimestamp)) ?? 0;
  const ready = conditionIn(status, 'Ready');
  return {
    name,
    createdAt,
    unreadyAt: ready?.status === 'True' ? null : (msOrNull(time(ready?.lastTransitionTime)) ?? createdAt),
    revision: text(
      labels['pod-template-hash'] ?? labels['pod-template-generation'] ?? labels['controller-revision-hash'],
    ),
    problem,
    lastingAt: lastingAt(problem, status, createdAt),
  };
}
