import type { Entry } from '../../analysis/view/entry';
import type { FleetView } from '../../analysis/view/fleet-view';
import type { Ref } from '../../api/ref';
import { describeRef, refKey } from '../../flux/ref';
import { msOrNull } from '../../formats/time';
import type { LatestRow } from '../store/load-checkpoint';
import { subjectOf } from '../subject';
import { type ChangeContext, feedGroupOf } from './feed-group';
import { isIdleRun, type Known, remember } from './last-recorded-object';
import { attemptFingerprint, changeFingerprint, detailFingerprint, runFingerprint, slim } from './object-fingerprints';
import type { NewRow, RowDetails, WriteQueue } from './write-queue';

const earlier = (a: number | null, b: number | null): number | null => (a === null ? b : Math.min(a, b ?? a));

/** Decides which changes of Flux objects get a row. */
export class ObjectTracker {
  private readonly clusters = new Map<string, Map<string, Known>>();
  private readonly running = new Set<Known>();
  /** When objects were deleted lately, so that a successor's first row comes after. */
  private readonly deletedAt = new Map<string, number>();

  constructor(private readonly queue: WriteQueue) {}

  load({ state, at, event, listed }: LatestRow): void {
    const entry = state as Entry;
    const unseen = event === 'unseen';
    const known = remember(entry, at, undefined);
    Object.assign(known, { run: null, unseen, unwatchedSince: unseen ? at : null });
    Object.assign(known, { listedAt: listed?.at ?? at, count: listed?.count ?? 1 });
    known.settled = entry.settled?.status ?? null;
    known.readyRevision = entry.resource.revision;
    this.of(entry.resource.cluster).set(entry.key, known);
  }

  observe(entry: Entry, at: number, gapFrom: number | null, first: ChangeContext['first'] = 'created'): void {
    let known = this.of(entry.resource.cluster).get(entry.key);
    if (entry.resource.stale) {
      if (known) known.unwatchedSince ??= gapFrom ?? at;
      return;
    }
    const unwatchedSince = earlier(known?.unwatchedSince ?? null, gapFrom);
    if (known && known.uid !== entry.object.uid) {
      this.remove(known.ref, at, unwatchedSince);
      known = undefined;
    }
    if (!known) {
      this.list(entry, undefined, at, unwatchedSince, first);
    } else if (isIdleRun(known, entry)) {
      known.runningSince ??= at;
      this.running.add(known);
    } else if (changeFingerprint(entry) !== known.change) {
      this.list(entry, known, at, unwatchedSince, null);
    } else {
      this.repeat(entry, known, at);
    }
  }

  remove(ref: Ref, at: number, gapFrom: number | null): void {
    const key = refKey(ref);
    const known = this.of(ref.cluster).get(key);
    if (!known) return;
    this.of(ref.cluster).delete(key);
    this.running.delete(known);
    const details = { uid: known.uid, previous: known.settled, revision: known.readyRevision };
    const feedGroup = { category: 'deleted' as const, about: '' };
    this.add(known, at, {
      ...details,
      event: 'deleted',
      state: null,
      gapFrom: earlier(known.unwatchedSince, gapFrom),
      feedGroup,
    });
    this.deletedAt.set(key, known.at);
  }

  /** It can no longer be read. That is no deletion, and if it comes back as it was, no list shows a change. */
  lose(ref: Ref, at: number): void {
    const known = this.of(ref.cluster).get(refKey(ref));
    if (!known || known.unseen) return;
    this.running.delete(known);
    Object.assign(known, { unseen: true, runningSince: null, unwatchedSince: known.unwatchedSince ?? at });
    this.add(known, at, { event: 'unseen', state: null, previous: known.status });
  }

  loseCluster(cluster: string, at: number): void {
    for (const { ref } of this.of(cluster).values()) this.lose(ref, at);
  }

  /** Compares a whole cluster with what is recorded, after a time in which its changes were not followed. */
  resync(view: FleetView, cluster: string, at: number, gapFrom: number | null): void {
    for (const entry of view.entries(cluster)) {
      const created = gapFrom !== null && (msOrNull(entry.object.createdAt) ?? at) >= gapFrom - 1000;
      this.observe(entry, at, gapFrom, created ? 'created' : 'discovered');
    }
    for (const { ref } of this.of(cluster).values()) {
      if (view.get(ref)) continue;
      if (view.isMissing(ref)) this.remove(ref, at, gapFrom);
      else this.lose(ref, at);
    }
  }

  /** An idle run that has gone on for too long gets its row after all, dated when it began. */
  tick(view: FleetView, now: number, slowAfterMs: number): void {
    for (const known of this.running) {
      if (known.runningSince === null || now - known.runningSince < slowAfterMs) continue;
      this.running.delete(known);
      const entry = view.get(known.ref);
      if (entry?.resource.status !== 'reconciling' || entry.resource.stale) continue;
      this.list(entry, known, known.runningSince, null, null, true);
    }
    for (const [key, at] of this.deletedAt) if (at < now - 1000) this.deletedAt.delete(key);
  }

  private list(
    entry: Entry,
    before: Known | undefined,
    seenAt: number,
    gapFrom: number | null,
    first: ChangeContext['first'],
    slow = false,
  ): void {
    const { status, revision } = entry.resource;
    const previous = before?.settled ?? null;
    const newRevision = status === 'ready' && Boolean(before?.readyRevision) && revision !== before?.readyRevision;
    const feedGroup = slow
      ? { category: 'slow' as const, about: '' }
      : feedGroupOf(entry, { first, previous, newRevision });
    const known = remember(entry, before?.at ?? this.deletedAt.get(entry.key) ?? 0, before);
    this.add(known, seenAt, { ...detailsOf(entry), event: status, previous, newRevision, gapFrom, feedGroup });
    known.listedAt = known.at;
    if (before) this.running.delete(before);
    this.of(entry.resource.cluster).set(entry.key, known);
  }

  /** The same status, cause and revision again. */
  private repeat(entry: Entry, known: Known, at: number): void {
    const [detail, run] = [detailFingerprint(entry), runFingerprint(entry)];
    if (detail !== known.detail || known.unseen) {
      this.add(known, at, { ...detailsOf(entry), event: 'detail', previous: known.status });
    }
    const ran = known.runningSince !== null || (known.run !== null && run !== known.run);
    if (ran && known.status !== 'reconciling') {
      this.queue.update(subjectOf('change', known.ref), { at: known.listedAt, count: ++known.count, lastAt: at });
    }
    this.running.delete(known);
    Object.assign(known, { detail, run, attempt: attemptFingerprint(entry) });
    Object.assign(known, { runningSince: null, unwatchedSince: null, unseen: false });
  }

  /** No two rows of one subject have the same time. */
  private add(known: Known, at: number, draft: Omit<NewRow, 'subject' | 'at'>): void {
    known.at = Math.max(at, known.at + 1);
    this.queue.add({ ...draft, subject: subjectOf('change', known.ref), at: known.at });
  }

  private of(cluster: string): Map<string, Known> {
    const known = this.clusters.get(cluster) ?? new Map<string, Known>();
    this.clusters.set(cluster, known);
    return known;
  }
}

function detailsOf(entry: Entry): RowDetails & { state: Entry } {
  const { uid, reason, message, revision, since, diagnosis, blockedBy } = entry.resource;
  const { suspension } = entry.object;
  return {
    state: slim(entry),
    uid,
    reason,
    message,
    revision,
    since: msOrNull(since),
    cause: diagnosis?.cause,
    actor: suspension?.by,
    note: suspension?.reason ?? (blockedBy.slice(0, 3).map(describeRef).join(', ') || null),
  };
}
