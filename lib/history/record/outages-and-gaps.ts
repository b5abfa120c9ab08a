import type { Cluster } from '../../api/cluster';
import { clusterRef } from '../../flux/ref';
import { msOrNull } from '../../formats/time';
import type { LatestRow } from '../store/load-checkpoint';
import { fingerprint, type RowEvent, subjectOf } from '../subject';
import type { StoredGap, WriteQueue } from './write-queue';

interface Known {
  recorded: Cluster | null;
  at: number;
  /** Whether its changes are being followed. */
  watched: boolean;
  /** The start of the run of gaps that it is in. */
  unwatchedSince: number | null;
  gap: StoredGap | null;
  partial: StoredGap | null;
  /** Its context left the kubeconfig, and nothing has been recorded of it since. */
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
  private readonly clusters = new Map<string, Known>();

  constructor(private readonly queue: WriteQueue) {}

  /** A recorded cluster has been out of sight since the last writer stopped, if not longer. */
  load({ subject, state, at, event }: LatestRow, openGaps: StoredGap[], aliveAt: number): void {
    const known = this.of(subject.cluster);
    const open = openGaps.filter(({ cluster }) => cluster === subject.cluster);
    Object.assign(known, { recorded: state, at, removed: event === 'unseen' });
    for (const gap of open) if (gap.cause === 'partly-unread') this.close(gap, aliveAt);
    known.gap = open.find(({ cause }) => cause !== 'partly-unread') ?? null;
    known.unwatchedSince = known.removed ? at : lastSeenOf(state as Cluster, known.gap, aliveAt);
    if (!known.removed) known.gap ??= this.open(subject.cluster, 'headway-away', aliveAt);
  }

  isWatched(name: string): boolean {
    return this.clusters.get(name)?.watched ?? false;
  }

  present(): string[] {
    return [...this.clusters].filter(([, known]) => !known.removed).map(([name]) => name);
  }

  /** Answers, when the cluster has just come into sight, since when it was not; null if this is the first time. */
  observe(cluster: Cluster, at: number): { gapFrom: number | null } | undefined {
    const { name, state } = cluster;
    const known = this.of(name);
    const unwatchedSince = known.unwatchedSince;
    if (known.removed) known.gap ??= this.open(name, 'headway-away', known.at);
    const isKnown = cluster.synced && state !== 'unreachable' && state !== 'connecting';
    if (isKnown || state === 'unreachable') this.record(cluster, known, at);

    const partly = isKnown && cluster.kinds.some(({ mode }) => mode === 'failing');
    known.partial = partly ? (known.partial ?? this.open(name, 'partly-unread', at)) : this.close(known.partial, at);
    if (isKnown) {
      if (known.watched) return undefined;
      Object.assign(known, { watched: true, unwatchedSince: null, gap: this.close(known.gap, at) });
      return { gapFrom: unwatchedSince };
    }
    if (known.watched) {
      this.blind(name, known, 'cluster-unreachable', Math.min(msOrNull(cluster.lastSeenAt) ?? at, at));
    } else if (state === 'unreachable' && known.gap?.cause !== 'cluster-unreachable') {
      this.close(known.gap, at);
      known.gap = this.open(name, 'cluster-unreachable', at);
    }
    return undefined;
  }

  remove(name: string, at: number): void {
    const known = this.of(name);
    known.unwatchedSince ??= known.watched ? at : null;
    Object.assign(known, { watched: false, gap: this.close(known.gap, at), partial: this.close(known.partial, at) });
    if (!known.recorded) return void this.clusters.delete(name);
    known.removed = true;
    known.at = Math.max(at, known.at + 1);
    const subject = subjectOf('outage', clusterRef(name));
    this.queue.add({ subject, at: known.at, event: 'unseen', state: known.recorded });
  }

  /** From `at` on, no cluster is followed. */
  interrupt(cause: StoredGap['cause'], at: number): void {
    for (const [name, known] of this.clusters) if (known.watched) this.blind(name, known, cause, at);
  }

  private blind(name: string, known: Known, cause: StoredGap['cause'], from: number): void {
    Object.assign(known, { watched: false, unwatchedSince: from, gap: this.open(name, cause, from) });
  }

  private record(cluster: Cluster, known: Known, at: number): void {
    const before = known.recorded;
    if (before && !known.removed && fingerprintOf(before) === fingerprintOf(cluster)) return;
    const [was, is] = [before?.state === 'unreachable', cluster.state === 'unreachable'];
    const change = is ? 'unreachable' : 'reconnected';
    const event: RowEvent = was === is ? 'detail' : change;
    const problem = is ? cluster.problem : before?.problem;
    Object.assign(known, { recorded: cluster, removed: false });
    known.at = Math.max(at, known.at + 1);
    this.queue.add({
      subject: subjectOf('outage', clusterRef(cluster.name)),
      at: known.at,
      event,
      state: cluster,
      reason: problem?.title,
      cause: problem?.code,
      since: known.unwatchedSince ?? msOrNull(is ? cluster.lastSeenAt : problem?.since),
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

  private of(name: string): Known {
    const known = this.clusters.get(name) ?? {
      recorded: null,
      at: 0,
      watched: false,
      unwatchedSince: null,
      gap: null,
      partial: null,
      removed: false,
    };
    this.clusters.set(name, known);
    return known;
  }
}

/** When a recorded cluster was last heard from; null if never. */
export function lastSeenOf(cluster: Cluster, gap: StoredGap | null | undefined, aliveAt: number): number | null {
  return cluster.state === 'unreachable' ? msOrNull(cluster.lastSeenAt) : (gap?.from ?? aliveAt);
}
