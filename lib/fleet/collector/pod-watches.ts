import { readPod, type WorkloadPod } from '../../analysis/workloads/read-pod';
import type { UnwellWorkload } from '../../analysis/workloads/unwell-workload';
import type { KubeClient } from '../../kube/client';
import { resourcePath } from '../../kube/paths';
import { type Reflector, reflect } from '../../kube/reflector';
import type { CollectorTimings } from './timings';

const PODS = { group: '', version: 'v1', plural: 'pods' };
/** Each is a connection. In a wider outage the workloads take turns. */
const MAX_WATCHES = 32;

interface Watch {
  reflector: Reflector;
  /** When its list ended or failed, by `performance.now()`. */
  answeredAt: number | null;
}

/** The Pods of one cluster's unwell workloads, and no others. */
export class PodWatches {
  readonly #watches = new Map<UnwellWorkload, Watch>();
  /** When each last gave up its turn. */
  readonly #readAt = new WeakMap<UnwellWorkload, number>();
  #wanted = new Set<UnwellWorkload>();

  constructor(
    private readonly client: KubeClient,
    private readonly timings: CollectorTimings,
    private readonly onChange: (unwell: UnwellWorkload) => void,
  ) {}

  /** Watches these, and stops watching the rest. */
  follow(wanted: Set<UnwellWorkload>): void {
    for (const unwell of this.#wanted) {
      if (wanted.has(unwell)) continue;
      this.#stop(unwell);
      this.#readAt.delete(unwell);
      unwell.setPods(null);
    }
    this.#wanted = wanted;
    const now = performance.now();
    const readAt = (unwell: UnwellWorkload): number => this.#readAt.get(unwell) ?? 0;
    const waiting = [...wanted].filter((each) => !this.#watches.has(each)).sort((a, b) => readAt(a) - readAt(b));
    for (const next of waiting) {
      const turnMs = readAt(next) === 0 ? 0 : this.timings.pollMs;
      if (this.#watches.size >= MAX_WATCHES) {
        const done = [...this.#watches].find(([, { answeredAt }]) => answeredAt !== null && now - answeredAt >= turnMs);
        if (!done) return;
        this.#stop(done[0]);
      }
      this.#start(next);
    }
  }

  #stop(unwell: UnwellWorkload): void {
    this.#watches.get(unwell)?.reflector.stop();
    this.#watches.delete(unwell);
    this.#readAt.set(unwell, performance.now());
  }

  #start(unwell: UnwellWorkload): void {
    const { workload } = unwell;
    let pods: Map<string, WorkloadPod> | null = null;
    const report = (): void => {
      unwell.setPods(pods && [...pods.values()]);
      this.onChange(unwell);
    };
    const answered = (): void => {
      report();
      if (watch.answeredAt !== null) return;
      watch.answeredAt = performance.now();
      if (this.#wanted.size > MAX_WATCHES) this.follow(this.#wanted);
    };
    const reflector = reflect<WorkloadPod>({
      client: this.client,
      path: resourcePath(PODS, { namespace: workload.namespace }),
      labelSelector: workload.unfinished?.podSelector ?? undefined,
      timings: this.timings,
      convert: (raw) => readPod(workload, raw),
      onList(listed) {
        pods = new Map(listed.map((pod) => [pod.name, pod]));
        answered();
      },
      onUpsert(pod) {
        pods?.set(pod.name, pod);
        report();
      },
      onDelete(pod) {
        pods?.delete(pod.name);
        report();
      },
      onError: answered,
    });
    const watch: Watch = { reflector, answeredAt: null };
    this.#watches.set(unwell, watch);
  }
}
