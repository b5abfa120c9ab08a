import { clusterIncidents } from '../../analysis/incidents/cluster-incidents';
import type { FleetView } from '../../analysis/view/fleet-view';
import type { Cluster } from '../../api/cluster';
import type { Ref } from '../../api/ref';
import type { FleetBatch } from '../../fleet/batch';
import { refKey } from '../../flux/ref';
import { isInSight } from '../in-sight';
import type { Baseline } from '../store/baseline';
import { ClusterLedger } from './cluster-ledger';
import { EpisodeLedger } from './episode-ledger';
import { FAULTS, type Fault, faultOf, LEFTOVERS, REMOVALS, TERMINATING } from './episode-rules';
import { NoteLedger } from './note-ledger';
import { ObjectLedger } from './object-ledger';
import { Outbox, type StoredGap } from './outbox';

/** Contexts, and a cluster's controllers, are known a moment after the rest; until then their absence proves nothing. */
const GRACE_MS = 15_000;

/** When a cluster came into sight. What differs at the first look after that happened within the gap before. */
interface Sighting {
  at: number;
  deletionsGap: number | null;
  faultsGap: number | null;
}

/** Turns what the fleet reports into rows, given what is stored already. It does no I/O and reads no clock. */
export class Ledger {
  readonly outbox = new Outbox();
  readonly notes = new NoteLedger(this.outbox);
  private readonly clusters = new ClusterLedger(this.outbox);
  private readonly objects = new ObjectLedger(this.outbox);
  private readonly episodes = {
    deletion: new EpisodeLedger(this.outbox, TERMINATING),
    leftover: new EpisodeLedger(this.outbox, LEFTOVERS),
    removal: new EpisodeLedger(this.outbox, REMOVALS),
    incident: new EpisodeLedger(this.outbox, FAULTS),
  };
  private readonly sightings = new Map<string, Sighting>();

  constructor(
    { lasts, openGaps, aliveAt, lines }: Baseline,
    private readonly startedAt: number,
  ) {
    this.outbox.lines.load(lines);
    for (const last of lasts) {
      const { track } = last.subject;
      if (track === 'action' || track === 'warning') this.notes.load(last);
      else if (last.state === null) continue;
      else if (track === 'change') this.objects.load(last);
      else if (track === 'outage') this.clusters.load(last, openGaps, Math.min(aliveAt, startedAt));
      else this.episodes[track].load(last);
    }
  }

  /** `view` is the fleet just after the batch. It is read only where a cluster comes into sight. */
  apply(batch: FleetBatch, view: () => FleetView): void {
    const { at } = batch;
    const changed = new Map(batch.clusters.map(({ before, after }) => [(after ?? before)?.name ?? '', after]));
    // What arrives together with a cluster's return is compared as a whole below, and marked as within the gap.
    for (const { before, after, forgotten } of batch.entries) {
      const ref = (after ?? before)?.resource;
      if (!ref) continue;
      if (forgotten) this.objects.lose(ref, at);
      else if (!this.clusters.isSighted(ref.cluster)) continue;
      else if (after) this.objects.observe(after, at, null);
      else this.objects.remove(ref, at, null);
    }
    for (const [name, cluster] of changed) {
      if (cluster) this.observeCluster(cluster, view, at);
      else this.removeCluster(name, at);
    }
  }

  observeCluster(cluster: Cluster, view: () => FleetView, at: number): void {
    const { name } = cluster;
    const returned = this.clusters.observe(cluster, at);
    if (!returned) return;
    const { gapFrom } = returned;
    this.objects.resync(view(), name, at, gapFrom);
    this.sightings.set(name, { at, deletionsGap: gapFrom, faultsGap: gapFrom });
  }

  /** Records what is derived from a whole cluster. Until it has been `swept`, no deletion is known to have ended. */
  review(cluster: Cluster, view: FleetView, swept: boolean, at: number): void {
    const { name, state } = cluster;
    const { deletion, leftover, removal, incident } = this.episodes;
    const found = clusterIncidents(view, name);
    const faults = found.filter(({ type, stale }) => !stale || type === 'cluster').map(faultOf);
    const sighting = this.clusters.isSighted(name) ? this.sightings.get(name) : undefined;
    if (!sighting) {
      if (state === 'unreachable')
        incident.sync(
          name,
          faults.filter(({ type }) => type === 'cluster'),
          at,
          undefined,
          () => false,
        );
      return;
    }
    const { terminating, leftovers, incidents } = view.deletions(name);
    // A stale finding is only the last known, and its cluster's return has not reached the sweep yet.
    const certain = swept && !terminating.some(({ stale }) => stale);
    if (certain) {
      deletion.sync(name, terminating, at, () => sighting.deletionsGap);
      leftover.sync(name, leftovers, at);
      removal.sync(name, incidents, at);
    }
    const lastKnown = new Set(found.filter(({ stale }) => stale).map(({ root }) => refKey(root)));
    const inSight = (ref: Ref): boolean => isInSight(view, cluster, ref);
    const mayEnd = ({ type, root, witnesses }: Fault): boolean => {
      if (type === 'cluster') return true;
      if (lastKnown.has(refKey(root))) return false;
      if (type === 'terminating' || type === 'removal') return certain;
      if (type === 'controller') {
        if (!cluster.controllers || at - sighting.at <= GRACE_MS) return false;
        return cluster.controllers.some((each) => each.name === root.name && each.ready) || witnesses.every(inSight);
      }
      // A root that is still missing or suspended makes an incident only through what waits on it.
      const unchanged = (view.get(root)?.resource.status ?? 'missing') === type;
      return inSight(root) && (!unchanged || witnesses.every(inSight));
    };
    const gapOf = ({ type }: Fault): number | null =>
      type === 'cluster'
        ? null
        : type === 'terminating' || type === 'removal'
          ? sighting.deletionsGap
          : sighting.faultsGap;
    incident.sync(name, faults, at, gapOf, mayEnd);
    sighting.faultsGap = null;
    if (certain) sighting.deletionsGap = null;
  }

  /** What time alone brings about. */
  tick(view: FleetView, now: number, slowAfterMs: number): void {
    this.objects.tick(view, now, slowAfterMs);
    this.outbox.lines.prune(now);
    this.notes.prune(now);
    if (now - this.startedAt < GRACE_MS) return;
    const watched = new Set(view.clusters().map(({ name }) => name));
    for (const name of this.clusters.present()) if (!watched.has(name)) this.removeCluster(name, now);
  }

  /** Stops following every cluster, until `observeCluster` is told of each again. */
  interrupt(cause: StoredGap['cause'], at: number): void {
    this.clusters.interrupt(cause, at);
  }

  private removeCluster(name: string, at: number): void {
    this.clusters.remove(name, at);
    this.objects.loseCluster(name, at);
    for (const ledger of Object.values(this.episodes)) ledger.lose(name, at);
    this.sightings.delete(name);
  }
}
