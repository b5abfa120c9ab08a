import { type Deleting, type Facts, isFlux, locate } from '../../analysis/deletion/scanned-object';
import { analyseTerminating } from '../../analysis/deletion/terminating-chains';
import type { Deletions, FleetView } from '../../analysis/view/fleet-view';
import type { Cluster } from '../../api/cluster';
import type { Ref } from '../../api/ref';
import { localKey } from '../../flux/ref';
import type { EntryChange } from '../change-batch';
import { LeftoverCandidates } from './leftover-candidates';
import { ScannedObjects } from './scanned-objects';

/** All that is known of one cluster's deletions: from its scans, and, sooner, from the watches of Flux's kinds. */
export class DeletionReport {
  readonly scanned: ScannedObjects = new ScannedObjects((owner) => this.leftoverCandidates.invalidate(owner));
  readonly leftoverCandidates: LeftoverCandidates;
  facts: ReadonlyMap<string, Facts> = new Map();
  private readonly watched = new Map<string, Ref>();

  constructor(
    name: string,
    private readonly view: FleetView,
    private readonly stuckAfterMs: number,
  ) {
    this.leftoverCandidates = new LeftoverCandidates(view, this.scanned);
    for (const after of view.entries(name)) this.onChange({ before: undefined, after, forgotten: false });
  }

  /** Nothing is Terminating or suspected, so nothing can change before the next scan or event. */
  get isIdle(): boolean {
    return this.watched.size + this.scanned.deleting.size === 0 && this.leftoverCandidates.isEmpty;
  }

  /** Returns whether the change may alter the report. */
  onChange(change: EntryChange): boolean {
    const { before, after } = change;
    const wasWatching = this.watched.size > 0;
    if (after?.object.deletedAt) this.watched.set(localKey(after.object), after.object);
    else if (before && wasWatching) this.watched.delete(localKey(before.object));
    return this.leftoverCandidates.onChange(change) || wasWatching || this.watched.size > 0;
  }

  /** The Terminating objects that only a read can tell about. */
  unwatched(): Deleting[] {
    const isWatched = (object: Deleting): boolean =>
      isFlux(object) && (this.view.get(object) !== undefined || this.view.isMissing(object));
    return [...this.scanned.deleting].filter((object) => !isWatched(object));
  }

  compile(cluster: Cluster): Deletions {
    const { view, facts, stuckAfterMs } = this;
    const unreachable = cluster.state === 'unreachable';
    // Some kinds are served by two groups.
    const deleting = new Map(this.unwatched().map((each) => [each.uid, unreachable ? { ...each, stale: true } : each]));
    for (const ref of this.watched.values()) {
      const entry = view.get(ref);
      if (!entry?.object.deletedAt) continue;
      const { uid, deletedAt, finalizers, owner } = entry.object;
      const located = locate(entry.object);
      const lastScan = this.scanned.find(located)?.object;
      const blocks = lastScan && 'blocks' in lastScan ? lastScan.blocks : [];
      deleting.set(uid, {
        ...located,
        deletedAt,
        graceSeconds: 0,
        finalizers,
        blocks,
        owner,
        stale: entry.resource.stale,
      });
    }
    const scene = { cluster, view, deleting: [...deleting.values()], facts, now: Date.now(), stuckAfterMs };
    const found = this.leftoverCandidates.leftovers(cluster, performance.now());
    const leftovers = unreachable ? found.map((each) => ({ ...each, stale: true })) : found;
    const { unjudged } = this.leftoverCandidates;
    return { ...analyseTerminating(scene), leftovers, ...(unjudged.length > 0 && { unjudged }) };
  }
}
