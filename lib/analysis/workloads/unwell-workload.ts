import { iso, MINUTE, msOrNull } from '../../formats/time';
import { type PodProblem, worstProblem } from '../diagnosis/pod-problem';
import { RETRY_MS, type WorkloadPod } from './read-pod';
import type { Unfinished, Workload } from './read-workload';
import type { UnreadyWorkload } from './workloads';

/** Kubernetes' default for a Deployment. The other kinds have no deadline of their own. */
const DEADLINE_MS = 10 * MINUTE;
/** Time for a restart, or for a drained node's Pod to start on another. */
const DOWN_MS = 5 * MINUTE;
/** A container without a readiness probe is ready for a moment between crashes. */
const STEADY_MS = MINUTE;
/** Time for the volume controller to ask for a volume. */
const CLAIM_MS = 5000;

type Failure = Pick<UnreadyWorkload, 'fault' | 'reason' | 'message'> & { at: number };

const isCrash = (problem: PodProblem | null | undefined): boolean =>
  problem?.type === 'crash-loop' || problem?.type === 'out-of-memory';

const progressOf = ({ progressAt, podRevision }: Unfinished): string => `${progressAt} ${podRevision}`;

const worstOf = (pods: WorkloadPod[]): PodProblem | null => worstProblem(pods.flatMap(({ problem }) => problem ?? []));

/**
 * One workload, from when it ceases to be rolled out until it is again. Its status cannot tell how long it has been
 * so, nor a rollout from lost Pods, so this remembers.
 */
export class UnwellWorkload {
  /** Whether the trouble was there before Headway looked, so that its times are estimates. */
  #inherited: boolean;
  #newSpec: boolean;
  #since: number;
  #progress: number;
  #progressAt: number;
  /** A Deployment's Progressing condition outlives a change of template; this is how it stood then. */
  #outdatedProgress: string | null = null;
  #templateChangedAt: number | null = null;
  #downAt: number | null = null;
  #refusedAt: number | null = null;
  #wellAt: number | null = null;
  #failure: Failure | null = null;
  /** Undefined until they have been asked for; null where they cannot be read, or no longer are. */
  #pods: WorkloadPod[] | null | undefined;

  /** `before` is undefined for a workload that was just created, and null for one first seen in a list. */
  constructor(
    public workload: Workload,
    status: Unfinished,
    before: Workload | null | undefined,
    now: number,
  ) {
    this.#inherited = before === null;
    const appliedAt = msOrNull(workload.appliedAt) ?? now;
    const recent = now - appliedAt < (status.deadlineMs ?? DEADLINE_MS);
    // Only a Deployment's status tells a first rollout from lost Pods.
    const mayBeNew = !status.observed || status.updating || (recent && workload.kind !== 'Deployment');
    this.#newSpec = before === null ? mayBeNew : before === undefined;
    this.#since = this.#inherited ? Math.min(now, status.editedAt ?? now) : now;
    this.#progress = status.progress;
    this.#progressAt = this.#inherited && !status.podSelector ? this.#since : now;
    if (this.#inherited && status.down) this.#downAt = Math.min(now, status.troubleAt ?? now);
    this.update(workload, now, before ?? workload);
  }

  /** The selector of the Pods that a verdict needs; null while none is needed. */
  get podSelector(): string | null {
    const status = this.workload.unfinished;
    return status && (this.#newSpec || status.down || status.failed || this.#failure) ? status.podSelector : null;
  }

  /** Whether an old failure may yet be found in Pods that have not been read. */
  get awaitsPods(): boolean {
    return this.#inherited && this.#pods === undefined && this.podSelector !== null;
  }

  /** Whether it has rolled out, and there is nothing left to remember. */
  isOver(now: number): boolean {
    return (
      this.#wellAt !== null &&
      (!isCrash(this.#failure?.reason) || now - this.#wellAt >= STEADY_MS) &&
      !this.workload.unfinished
    );
  }

  update(workload: Workload, now: number, before = this.workload): void {
    this.workload = workload;
    const status = workload.unfinished;
    const newTemplate = workload.template !== before.template;
    // An autoscaler changes the replicas too, but not as Flux's field manager.
    const scaledByFlux = workload.replicas !== before.replicas && workload.appliedAt !== before.appliedAt;
    // A lowered partition starts a rollout with the same template. A DaemonSet seems to update when a node joins.
    const resumed = !this.#newSpec && status?.updating && workload.replicas !== null;
    const volumeAsked = before.unfinished?.awaitsConsumer && status?.awaitsConsumer === false;
    if (newTemplate || scaledByFlux || resumed || volumeAsked) {
      this.#newSpec = true;
      this.#since = now;
      this.#progressAt = now;
      this.#progress = Number.NEGATIVE_INFINITY;
    }
    if (newTemplate) {
      this.#inherited = false;
      this.#failure = null;
      this.#refusedAt = null;
      this.#templateChangedAt = now;
      this.#outdatedProgress = status?.observed === false ? progressOf(status) : null;
    }
    if (workload.replicas === 0 || (!status && workload.kind === 'Job')) this.#failure = null;
    if (!status) this.#newSpec = false;
    if (status?.observed && status.progress > this.#progress) {
      this.#progress = status.progress;
      this.#progressAt = now;
      if (this.#newSpec) this.#failure = null;
    }
    this.#downAt = status?.down ? (this.#downAt ?? now) : null;
    this.#refusedAt = status?.refusal ? (this.#refusedAt ?? now) : null;
    this.#wellAt = status?.down || this.#newSpec ? null : (this.#wellAt ?? now);
  }

  setPods(pods: WorkloadPod[] | null): void {
    if (this.awaitsPods && pods) {
      const latest = (times: (number | null)[]): number => times.reduce<number>((a, b) => Math.max(a, b ?? 0), 0);
      const { progressAt = null } = this.workload.unfinished ?? {};
      const created = latest([this.#since, progressAt, ...pods.map(({ createdAt }) => createdAt)]);
      this.#progressAt = Math.min(this.#progressAt, created);
      const lost = latest(pods.map(({ unreadyAt }) => unreadyAt));
      if (this.#downAt !== null && lost > 0) this.#downAt = Math.min(this.#downAt, lost);
    }
    this.#pods = pods;
  }

  /** Null while there is nothing to say. `timeoutMs` is its owner's, which may allow more than the usual deadline. */
  judge(now: number, timeoutMs: number): UnreadyWorkload | null {
    const { kind, namespace, name, appliedAt, unfinished: status } = this.workload;
    const deadlineMs = status?.deadlineMs ?? Math.max(DEADLINE_MS, timeoutMs);
    this.#failure = this.#failureAt(now, deadlineMs);
    const known = { kind, namespace, name, appliedAt, newSpec: this.#newSpec };
    if (this.#failure) {
      const { at, ...failure } = this.#failure;
      return { ...known, state: 'failed', ...failure, since: iso(at) };
    }
    if (!status || !(this.#newSpec || status.down)) return null;
    // As for kstatus, a Job that runs on and on is doing its work.
    if (kind === 'Job' && now - this.#progressAt > deadlineMs) return null;
    if (status.awaitsConsumer && now - this.#since > CLAIM_MS) return null;
    const since = iso(this.#newSpec ? this.#since : (this.#downAt ?? now));
    return {
      ...known,
      state: 'progressing',
      fault: null,
      reason: worstOf(this.#currentPods()),
      message: status.message,
      since,
    };
  }

  get #isOutdated(): boolean {
    const status = this.workload.unfinished;
    return status !== null && status.progressAt !== null && this.#outdatedProgress === progressOf(status);
  }

  /** A broken Pod of the old template is what a new one may be mending. */
  #currentPods(): WorkloadPod[] {
    const status = this.workload.unfinished;
    const pods = this.#pods ?? [];
    if (!this.#newSpec || !status) return pods;
    if (!status.observed) return [];
    const revision = this.#isOutdated ? null : status.podRevision;
    // Kubernetes keeps times to the second.
    const changedAt = Math.floor((this.#templateChangedAt ?? 0) / 1000) * 1000;
    return pods.filter((pod) => (revision && pod.revision ? pod.revision === revision : pod.createdAt >= changedAt));
  }

  #failureAt(now: number, deadlineMs: number): Failure | null {
    const { kind, unfinished: status } = this.workload;
    const last = this.#failure;
    const failedItself = status?.failed === true && !this.#isOutdated;
    if (!status || (this.#wellAt !== null && !failedItself)) {
      return isCrash(last?.reason) && now - (this.#wellAt ?? now) < STEADY_MS ? last : null;
    }
    const pods = this.#currentPods();
    const lasting = worstOf(pods.filter(({ lastingAt }) => lastingAt !== null && lastingAt <= now));
    const refused = this.#refusedAt !== null && now - this.#refusedAt >= RETRY_MS;
    // Between two crashes, or two pulls, a Pod shows no problem.
    const stands = last !== null && (kind !== 'Job' || isCrash(last.reason));
    if (!failedItself && !lasting && !refused && !stands && !this.#isOverdue(status, now, deadlineMs)) return null;

    const rollout = this.#newSpec || failedItself;
    const reason =
      lasting ?? (isCrash(last?.reason) ? last?.reason : null) ?? worstOf(pods) ?? worstOf(this.#pods ?? []);
    const began =
      (failedItself ? (status.progressAt ?? status.troubleAt) : null) ?? (rollout ? this.#since : this.#downAt);
    return {
      fault:
        kind === 'Job'
          ? 'job-failed'
          : kind === 'PersistentVolumeClaim'
            ? 'unbound'
            : rollout
              ? 'stalled'
              : 'unavailable',
      reason: reason ?? last?.reason ?? null,
      message: status.message,
      at: last?.at ?? (this.#inherited ? Math.min(now, began ?? now) : now),
    };
  }

  #isOverdue(status: Unfinished, now: number, deadlineMs: number): boolean {
    if (!this.#newSpec) return this.#downAt !== null && now - this.#downAt >= DOWN_MS;
    if (status.awaitsConsumer) return false;
    if (this.workload.kind === 'Job' && !this.#currentPods().some(({ problem }) => problem?.type === 'unschedulable'))
      return false;
    // A Deployment's controller keeps its deadline, unless the Deployment is paused or the controller is down.
    const slack = status.deadlineMs === null ? 0 : RETRY_MS;
    return now - Math.max(this.#progressAt, status.progressAt ?? 0) >= deadlineMs + slack;
  }
}
