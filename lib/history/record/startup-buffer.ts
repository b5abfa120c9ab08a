import type { Entry } from '../../analysis/view/entry';
import type { FleetView } from '../../analysis/view/fleet-view';
import { snapshotView } from '../../analysis/view/snapshot';
import type { Cluster } from '../../api/cluster';
import type { FleetBatch } from '../../fleet/change-batch';
import type { FleetTracker } from './fleet-tracker';

/** The fleet's batches since the process began, kept while the database is away and there is nothing to compare with. */
export class StartupBuffer {
  private readonly batches: FleetBatch[] = [];
  readonly startedAt = Date.now();
  private size = 0;
  /** When the first batch had to be dropped. */
  overflowedAt: number | null = null;

  constructor(private readonly maxRows: number) {}

  add(batch: FleetBatch): void {
    const size = batch.entries.length + batch.clusters.length;
    if (this.size + size > this.maxRows) this.overflowedAt ??= batch.at;
    if (this.overflowedAt !== null || size === 0) return;
    this.size += size;
    this.batches.push({ ...batch, deletions: [] });
  }

  /** Does nothing if another replica has recorded since the first batch. */
  replay(tracker: FleetTracker, aliveAt: number): void {
    if ((this.batches[0]?.at ?? 0) < aliveAt) return;
    const clusters = new Map<string, Cluster>();
    const entries = new Map<string, Entry>();
    const view = (): FleetView =>
      snapshotView({
        at: null,
        clusters: [...clusters.values()],
        entries: [...entries.values()],
        deletions: new Map(),
      });
    for (const batch of this.batches) {
      for (const { before, after } of batch.clusters) {
        if (after) clusters.set(after.name, after);
        else if (before) clusters.delete(before.name);
      }
      for (const { before, after } of batch.entries) {
        if (after) entries.set(after.key, after);
        else if (before) entries.delete(before.key);
      }
      tracker.apply(batch, view);
    }
    if (this.overflowedAt !== null) tracker.interrupt('overflow', this.overflowedAt);
  }
}
