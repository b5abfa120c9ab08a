import { analyseTerminating } from '../../analysis/deletion/chains';
import { type Deleting, type Facts, isFlux, locate } from '../../analysis/deletion/findings';
import type { Deletions, FleetView } from '../../analysis/view/fleet-view';
import type { Cluster } from '../../api/cluster';
import type { Ref } from '../../api/ref';
import { localKey } from '../../flux/ref';
import type { EntryChange } from '../batch';
import { Holdings } from './holdings';
import { Suspects } from './suspects';

/** All that is known of one cluster's deletions: from its sweeps, and, sooner, from the watches of Flux's kinds. */
export class Report {
  readonly holdings: Holdings = new Holdings((owner) => this.suspects.reconsider(owner));
  readonly suspects: Suspects;
  facts: ReadonlyMap<string, Facts> = new Map();
  private readonly watched = new Map<string, Ref>();

  constructor(
    name: string,
    private readonly view: FleetView,
    private readonly stuckAfterMs: number,
  ) {
    this.suspects = new Suspects(view, this.holdings);
    for (const after of view.entries(name)) this.notice({ before: undefined, after, forgotten: false });
  }

  /** Nothing is Terminating or suspected, so nothing can change before the next sweep or event. */
  get isCalm(): boolean {
    return this.watched.size + this.holdings.deleting.size === 0 && this.suspects.isEmpty;
  }

  /** Returns whether the change may alter the report. */
  notice(change: EntryChange): boolean {
    const { before, after } = change;
    const wasWatching = this.watched.size > 0;
    if (after?.object.deletedAt) this.watched.set(localKey(after.object), after.object);
    else if (before && wasWatching) this.watched.delete(localKey(before.object));
    return this.suspects.notice(change) || wasWatching || this.watched.size > 0;
  }

  /** Those that only a read can tell about. */
  unwatched(): Deleting[] {
    const isWatched = (object: Deleting): boolean =>
      isFlux(object) && (this.view.get(object) !== undefined || this.view.isMissing(object));
    return [...this.holdings.deleting].filter((object) => !isWatched(object));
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
      const swept = this.holdings.find(located)?.object;
      const blocks = swept && 'blocks' in swept ? swept.blocks : [];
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
    return { ...analyseTerminating(scene), leftovers: this.suspects.leftovers(cluster, performance.now()) };
  }
}
