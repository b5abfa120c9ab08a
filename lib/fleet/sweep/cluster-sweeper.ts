import { setMaxListeners } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import type { Cluster } from '../../api/cluster';
import type { Coverage } from '../../api/deletion';
import { pause } from '../../kube/backoff';
import type { KubeClient } from '../../kube/client';
import { asKubeError } from '../../kube/error';
import type { EntryChange } from '../batch';
import type { Clusters } from '../collector/clusters';
import type { Fleet } from '../fleet';
import { gatherFacts, type Inquiry } from './facts';
import { Lookups } from './lookups';
import { intervalAfter, staggered, type Turns } from './pace';
import { recheck } from './recheck';
import { Report } from './report';
import { sweep } from './sweep';

export interface SweepHost {
  fleet: Pick<Fleet, 'view' | 'subscribe' | 'setDeletions'>;
  clusters: Clusters;
  log: Pick<Logger, 'error' | 'debug'>;
  intervalMs: number;
  stuckAfterMs: number;
  /** What was or was not checked has changed. */
  onCoverage(): void;
}

const FOLLOW_MS = 2000;
const MAX_FOLLOW_MS = 15_000;
const PUBLISH_MS = 100;
/** Keeps the analysis to a fiftieth of the time. */
const REST_PER_PUBLISH = 50;
const RETRY_MS = 10_000;
/** Flux's own kinds are listed first, unless that takes longer than this. */
const SYNC_WAIT_MS = 20_000;

/** Sweeps one cluster now and then, and follows closely what it found there. */
export class ClusterSweeper {
  readonly report: Report;
  private swept: Coverage;
  private readonly stopping = new AbortController();
  private readonly inquiry: Inquiry;
  private readonly startedAt = performance.now();
  private cluster: Cluster | undefined;
  private publishing: NodeJS.Timeout | undefined;
  private publishCostMs = 0;
  private following = false;
  /** Ends the wait for a cluster that cannot be swept. */
  private wake = (): void => {};

  constructor(
    private readonly name: string,
    client: KubeClient,
    private readonly host: SweepHost,
    turns: Turns,
  ) {
    const { signal } = this.stopping;
    setMaxListeners(0, signal);
    this.report = new Report(name, host.fleet.view, host.stuckAfterMs);
    const discovery: Inquiry['discovery'] = (maxAgeMs) => host.clusters.discovery(name, { maxAgeMs });
    this.inquiry = {
      cluster: name,
      client,
      signal,
      holdings: this.report.holdings,
      lookups: new Lookups(client, signal),
      discovery,
    };
    const intervalSeconds = host.intervalMs / 1000;
    this.swept = {
      cluster: name,
      sweptAt: null,
      durationMs: null,
      intervalSeconds,
      kinds: 0,
      problem: null,
      notChecked: [],
    };
    this.cluster = host.fleet.view.clusters().find((cluster) => cluster.name === name);
    this.keepSweeping(turns).catch((error) => this.failed(error));
  }

  get coverage(): Coverage {
    if (this.cluster?.state !== 'unreachable') return this.swept;
    return { ...this.swept, problem: this.cluster.problem?.title ?? 'The cluster does not answer' };
  }

  notice(change: EntryChange): void {
    if (this.report.notice(change)) this.publishSoon();
  }

  setCluster(cluster: Cluster): void {
    this.cluster = cluster;
    this.reconsider();
    this.wake();
  }

  reconsider(): void {
    this.report.suspects.reconsiderAll(this.name);
    this.publishSoon();
  }

  stop(): void {
    this.stopping.abort();
    clearTimeout(this.publishing);
    this.wake();
  }

  private get canRead(): boolean {
    const { cluster } = this;
    if (!cluster || cluster.state === 'unreachable') return false;
    return cluster.synced || performance.now() - this.startedAt > SYNC_WAIT_MS;
  }

  private async keepSweeping(turns: Turns): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      if (this.canRead) await pause(staggered(await turns(() => this.sweepOnce())), signal);
      else {
        const woken = new AbortController();
        this.wake = () => woken.abort();
        await pause(SYNC_WAIT_MS, woken.signal);
      }
    }
  }

  /** Returns how long to wait for the next. */
  private async sweepOnce(): Promise<number> {
    if (this.stopping.signal.aborted) return 0;
    const { clusters, intervalMs, log } = this.host;
    const sweptAt = new Date().toISOString();
    const startedAt = performance.now();
    try {
      const discovery = await this.inquiry.discovery(0);
      const { kinds, objects, notChecked } = await sweep(this.inquiry, discovery, clusters.namespaces(this.name));
      const durationMs = Math.round(performance.now() - startedAt);
      const waitMs = intervalAfter(durationMs, intervalMs);
      log.debug({ cluster: this.name, kinds, objects, durationMs }, 'swept');
      this.report.facts = await gatherFacts(this.inquiry);
      this.report.suspects.reconsiderAll(this.name);
      this.publish();
      this.cover({ sweptAt, durationMs, intervalSeconds: waitMs / 1000, kinds, notChecked, problem: null });
      return waitMs;
    } catch (error) {
      this.cover({ problem: `The last sweep failed: ${asKubeError(error).reason}` });
      this.publishSoon();
      return Math.min(intervalMs, RETRY_MS);
    }
  }

  private cover(change: Partial<Coverage>): void {
    const gist = ({ kinds, problem, notChecked }: Coverage): unknown => [kinds, problem, notChecked];
    const before = this.swept;
    this.swept = { ...before, ...change };
    if (!isDeepStrictEqual(gist(before), gist(this.swept))) this.host.onCoverage();
  }

  /** Runs only while something is Terminating or left behind. Time alone makes an object stuck, so it publishes too. */
  private async follow(): Promise<void> {
    const { signal } = this.stopping;
    const { report } = this;
    for (let waitMs = FOLLOW_MS; !report.isCalm && !signal.aborted; ) {
      await pause(waitMs, signal);
      const startedAt = performance.now();
      if (this.canRead) {
        // Apart, so that many leftovers cannot use up the budget of what is Terminating.
        await recheck(this.inquiry, report.unwatched());
        await recheck(this.inquiry, report.suspects.due(startedAt));
        report.facts = await gatherFacts(this.inquiry);
      }
      const readMs = performance.now() - startedAt;
      this.publish();
      waitMs = Math.min(MAX_FOLLOW_MS, Math.max(FOLLOW_MS, readMs * 3, this.publishCostMs * REST_PER_PUBLISH));
    }
  }

  private publishSoon(): void {
    if (!this.stopping.signal.aborted)
      this.publishing ??= setTimeout(
        () => this.publish(),
        Math.min(FOLLOW_MS, PUBLISH_MS + this.publishCostMs * REST_PER_PUBLISH),
      );
  }

  private publish(): void {
    clearTimeout(this.publishing);
    this.publishing = undefined;
    if (!this.cluster || this.stopping.signal.aborted) return;
    const { fleet } = this.host;
    const startedAt = performance.now();
    try {
      const deletions = this.report.compile(this.cluster);
      if (!isDeepStrictEqual(deletions, fleet.view.deletions(this.name))) fleet.setDeletions(this.name, deletions);
    } catch (error) {
      this.failed(error);
    }
    this.publishCostMs = performance.now() - startedAt;
    if (this.following || this.report.isCalm) return;
    this.following = true;
    void this.follow()
      .catch((error) => this.failed(error))
      .finally(() => {
        this.following = false;
      });
  }

  private failed(error: unknown): void {
    this.host.log.error({ err: error, cluster: this.name }, 'the analysis of deletions failed');
  }
}
