import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { type Fetch, fetchTime } from '../analysis/lag/fetch-log';
import { sourcesOn } from '../analysis/lag/find-commits';
import { commitAt } from '../analysis/lag/revision-order';
import { trackedRefOf } from '../analysis/lag/tracked-ref';
import type { Entry } from '../analysis/view/entry';
import type { FleetView } from '../analysis/view/fleet-view';
import type { FleetBatch } from '../fleet/change-batch';
import { commitOf, originCommitOf } from '../flux/revision';
import { type Deliveries, isOpen } from './deliveries';
import type { Revisions } from './revisions';

const PAUSE_MS = 500;
/** A pass may have been slow because it waited for git. */
const MAX_PAUSE_MS = 20_000;
/** Following commits takes about one part in this many of Headway's time, at most. */
const SHARE = 20;
/** Some of a commit's waits end with time alone, this soon after a change. */
const SETTLING_MS = 5000;
const MAX_COMMITS_PER_FETCH = 20;

const isFailing = (entry: Entry | undefined): boolean =>
  entry?.resource.status === 'failed' || entry?.workloads?.unready[0]?.state === 'failed';

/** Follows each fetched commit until it is applied, whether or not anybody asks about it. */
export class DeliveryRecorder {
  /** When each cluster last changed. */
  private readonly changed = new Map<string, number>();
  /** Where a commit that was applied may since have failed or been passed. */
  private readonly troubled = new Set<string>();
  private timer: NodeJS.Timeout | undefined;
  private running: Promise<void> = Promise.resolve();
  private pause = PAUSE_MS;
  private stopped = false;

  constructor(
    private readonly fleet: FleetView,
    private readonly revisions: Revisions,
    private readonly deliveries: Deliveries,
    private readonly warn: (error: unknown) => void,
  ) {}

  /** A fetch brings all the commits since the one before, of which git must first have been read. */
  fetched(fetch: Fetch): void {
    const { source, revision, origin, witnessed } = fetch;
    const sha = commitOf(revision) ?? originCommitOf(origin);
    if (!sha) return;
    const { revisionOrder } = this.revisions;
    const before = commitOf(revisionOrder.log.fetchesOf(source).at(-2)?.revision ?? null);
    const begin = (shas: string[]): Promise<void> =>
      this.deliveries.begin(source.cluster, shas, fetchTime(fetch)).then(() => this.schedule(source.cluster));
    this.troubled.add(source.cluster);
    const earlier = async (): Promise<string[]> => {
      const graph = before && witnessed ? (await this.revisions.mirrorWith(sha, fetch.track))?.graph : undefined;
      const places = graph?.range(before ?? '', sha)?.added.subarray(1, MAX_COMMITS_PER_FETCH) ?? [];
      return [...places].reverse().flatMap((place) => graph?.at(place)?.sha ?? []);
    };
    Promise.all([begin([sha]), earlier().then(begin)]).catch(this.warn);
  }

  afterBatch({ entries, clusters }: FleetBatch): void {
    for (const { before, after } of entries) {
      const cluster = (after ?? before)?.resource.cluster ?? '';
      if (isFailing(after) && !isFailing(before)) this.troubled.add(cluster);
      this.schedule(cluster);
    }
    for (const { before, after } of clusters) {
      if (!after) this.deliveries.followed.delete(before?.name ?? '');
      else if (after.synced && !before?.synced) this.followHeads(after.name);
    }
  }

  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.timer);
    await this.running;
  }

  /** What a source held before Headway started again is no new fetch. */
  private followHeads(cluster: string): void {
    const heads = sourcesOn(this.fleet, cluster).flatMap(
      ({ object }) =>
        commitAt(trackedRefOf(object), { revision: object.revision, origin: object.originRevision }) ?? [],
    );
    this.troubled.add(cluster);
    this.deliveries.begin(cluster, heads, null).then(() => this.schedule(cluster), this.warn);
  }

  private schedule(cluster?: string): void {
    if (cluster) this.changed.set(cluster, performance.now());
    if (this.timer || this.stopped) return;
    this.timer = setTimeout(() => {
      this.running = this.pass()
        .catch(this.warn)
        .finally(() => {
          this.timer = undefined;
          if (this.changed.size > 0) this.schedule();
        });
    }, this.pause).unref();
  }

  private async pass(): Promise<void> {
    const began = performance.now();
    for (const [cluster, changedAt] of [...this.changed]) {
      const troubled = this.troubled.delete(cluster);
      const due = [...(this.deliveries.followed.get(cluster)?.values() ?? [])].filter(
        (each) => troubled || isOpen(each),
      );
      if (due.length === 0 || began - changedAt > SETTLING_MS) this.changed.delete(cluster);
      for (const { sha } of due) {
        if (this.stopped) return;
        await this.revisions.progress(this.fleet, sha, { clusters: [cluster] });
        await yieldToEventLoop();
      }
    }
    this.pause = Math.min(MAX_PAUSE_MS, Math.max(PAUSE_MS, SHARE * (performance.now() - began)));
  }
}
