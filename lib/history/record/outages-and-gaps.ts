import type { Cluster } from '../../api/cluster';
import { clusterRef } from '../../flux/ref';
import { msOrNull } from '../../formats/time';
import type { LatestRow } from '../store/load-checkpoint';
import { fingerprint, type RowEvent, subjectOf } from '../subject';
import type { StoredGap, WriteQueue } from './write-queue';

interface TrackedCluster {
  recorded: Cluster | null;
  at: number;
  /** Whether the cluster's changes are being followed. */
  watched: boolean;
  /** The start of the present run of gaps. */
  unwatchedSince: number | null;
  gap: StoredGap | null;
  partial: StoredGap | null;
  /** The context left the kubeconfig, and nothing has been recorded of it since. */
  removed: boolean;
}

const fingerprintOf = (cluster: Cluster): number =>
  fingerprint(
    [cluster.state, cluster.problem?.code, cluster.server, cluster.uid, cluster.synced, cluster.kinds],
    [cluster.warnings.map(({ code }) => code), cluster.fluxVersion, cluster.kubernetesVersion],
    cluster.controllers?.map(({ name, ready, version }) => [name, ready, version]),
  );

/** Records outages, and keeps the gaps: the times in which a cluster's changes were not followed. */
export class ClusterTracker {
  private readonly clusters = new Map<string, TrackedCluster>();

  constructor(private readonly queue: WriteQueue) {}

  /** A recorded cluster has been unwatched since the last writer stopped, if not longer. */
  load({ cluster: name, at, event }: LatestRow, state: Cluster, openGaps: StoredGap[], aliveAt: number): void {
    const tracked = this.of(name);
    const open = openGaps.filter(({ cluster }) => cluster === name);
    Object.assign(tracked, { recorded: state, at, removed: event === 'unseen' });
    for (const gap of open) if (gap.cause === 'partly-unread') this.close(gap, aliveAt);
    tracked.gap = open.find(({ cause }) => cause !== 'partly-unread') ?? null;
    tracked.unwatchedSince = tracked.removed ? at : lastSeenOf(state, tracked.gap, aliveAt);
    if (!tracked.removed) tracked.gap ??= this.open(name, 'headway-away', aliveAt);
  }

  isWatched(name: string): boolean {
    return this.clusters.get(name)?.watched ?? false;
  }

  present(): string[] {
    return [...this.clusters].filter(([, tracked]) => !tracked.removed).map(([name]) => name);
  }

  /** Where the cluster has just begun to be watched, gives the start of the gap before; null the first time. */
  observe(cluster: Cluster, at: number): { gapFrom: number | null } | undefined {
    const { name, state } = cluster;
    const tracked = this.of(name);
    const unwatchedSince = tracked.unwatchedSince;
    if (tracked.removed) tracked.gap ??= this.open(name, 'headway-away', tracked.at);
    const readable = cluster.synced && state !== 'unreachable' && state !== 'connecting';
    if (readable || state === 'unreachable') this.record(cluster, tracked, at);

    const partly = readable && cluster.kinds.some(({ mode }) => mode === 'failing');
    tracked.partial = partly
      ? (tracked.partial ?? this.open(name, 'partly-unread', at))
      : this.close(tracked.partial, at);
    if (readable) {
      if (tracked.watched) return undefined;
      Object.assign(tracked, { watched: true, unwatchedSince: null, gap: this.close(tracked.gap, at) });
      return { gapFrom: unwatchedSince };
    }
    if (tracked.watched) {
      this.stopWatching(name, tracked, 'cluster-unreachable', Math.min(msOrNull(cluster.lastSeenAt) ?? at, at));
    } else if (state === 'unreachable' && tracked.gap?.cause !== 'cluster-unreachable') {
      this.close(tracked.gap, at);
      tracked.gap = this.open(name, 'cluster-unreachable', at);
    }
    return undefined;
  }

  remove(name: string, at: number): void {
    const tracked = this.of(name);
    tracked.unwatchedSince ??= tracked.watched ? at : null;
    Object.assign(tracked, {
      watched: false,
      gap: this.close(tracked.gap, at),
      partial: this.close(tracked.partial, at),
    });
    if (!tracked.recorded) return void this.clusters.delete(name);
    tracked.removed = true;
    tracked.at = Math.max(at, tracked.at + 1);
    const subject = subjectOf('outage', clusterRef(name));
    this.queue.add({ subject, at: tracked.at, event: 'unseen', state: tracked.recorded });
  }

  /** From `at` on, no cluster is followed. */
  interrupt(cause: StoredGap['cause'], at: number): void {
    for (const [name, tracked] of this.clusters) if (tracked.watched) this.stopWatching(name, tracked, cause, at);
  }

  private stopWatching(name: string, tracked: TrackedCluster, cause: StoredGap['cause'], from: number): void {
    Object.assign(tracked, { watched: false, unwatchedSince: from, gap: this.open(name, cause, from) });
  }

  private record(cluster: Cluster, tracked: TrackedCluster, at: number): void {
    const before = tracked.recorded;
    if (before && !tracked.removed && fingerprintOf(before) === fingerprintOf(cluster)) return;
    const [was, is] = [before?.state === 'unreachable', cluster.state === 'unreachable'];
    const change = is ? 'unreachable' : 'reconnected';
    const event: RowEvent = was === is ? 'detail' : change;
    const problem = is ? cluster.problem : before?.problem;
    Object.assign(tracked, { recorded: cluster, removed: false });
    tracked.at = Math.max(at, tracked.at + 1);
    this.queue.add({
      subject: subjectOf('outage', clusterRef(cluster.name)),
      at: tracked.at,
      event,
      state: cluster,
      reason: problem?.title,
      cause: problem?.code,
      since: tracked.unwatchedSince ?? msOrNull(is ? cluster.lastSeenAt : problem?.since),
      feedGroup: was === is ? null : { category: change, about: problem?.code ?? '' },
    });
  }

  private open(cluster: string, cause: StoredGap['cause'], from: number): StoredGap {
    const gap = { cluster, cause, from, to: null };
    this.queue.putGap(gap);
    return gap;
  }

  private close(gap: StoredGap | null, at: number): null {
    if (!gap) return null;
    gap.to = Math.max(at, gap.from);
    this.queue.putGap(gap);
    return null;
  }

  private of(name: string): TrackedCluster {
    const tracked = this.clusters.get(name) ?? {
      recorded: null,
      at: 0,
      watched: false,
      unwatchedSince: null,
      gap: null,
      partial: null,
      removed: false,
    };
    this.clusters.set(name, tracked);
    return tracked;
  }
}

/** When a recorded cluster was last heard from; null if never. */
export function lastSeenOf(cluster: Cluster, gap: StoredGap | null | undefined, aliveAt: number): number | null {
  return cluster.state === 'unreachable' ? msOrNull(cluster.lastSeenAt) : (gap?.from ?? aliveAt);
}
