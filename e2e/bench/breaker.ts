import { setTimeout as sleep } from 'node:timers/promises';
import type { Ref } from '../../lib/api/ref';
import { type Cluster, type KubeObject, refOf, timestamp } from '../../lib/demo/cluster';

export interface Fault {
  ref: Ref;
  /** No other fault has it. */
  message: string;
  cause(): Promise<unknown>;
  mend(): Promise<unknown>;
}

const RELEASE = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease' };
const AS_CONTROLLER = { manager: 'helm-controller', subresource: 'status' } as const;
/** Five faults and their mending in a second. */
const CHURN_PAUSE_MS = 100;
const MAX_CHURN_FAULTS = 3000;

/** Fails one HelmRelease after another, by writing the status that helm-controller would. */
export class Breaker {
  private releases: KubeObject[] | undefined;
  private faults = 0;

  constructor(private readonly cluster: Cluster) {}

  async next(): Promise<Fault> {
    this.releases ??= await this.cluster.list(RELEASE);
    const release = this.releases[this.faults++ % this.releases.length];
    if (!release) throw new Error(`${this.cluster.name} has no HelmRelease.`);
    const { name, namespace = '', generation } = release.metadata;
    const message = `Helm upgrade failed in trial ${this.faults} of this run`;
    const failed = {
      type: 'Ready',
      status: 'False',
      reason: 'UpgradeFailed',
      message,
      observedGeneration: generation,
      lastTransitionTime: timestamp(Date.now()),
    };
    const write = (status: unknown): Promise<unknown> => this.cluster.patch(refOf(release), { status }, AS_CONTROLLER);
    return {
      ref: { cluster: this.cluster.name, kind: RELEASE.kind, namespace, name },
      message,
      cause: () => write({ conditions: [failed] }),
      mend: () => write(release.status),
    };
  }

  /** Keeps the fleet changing for as long as the work takes. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    let working = true;
    const churn = async (first: Fault): Promise<void> => {
      for (let [fault, n] = [first, 0]; working && n < MAX_CHURN_FAULTS; fault = await this.next(), n++) {
        await Promise.all([fault.cause(), sleep(CHURN_PAUSE_MS)]);
        await Promise.all([fault.mend(), sleep(CHURN_PAUSE_MS)]);
      }
    };
    const [, result] = await Promise.all([churn(await this.next()), work().finally(() => (working = false))]);
    return result;
  }
}
