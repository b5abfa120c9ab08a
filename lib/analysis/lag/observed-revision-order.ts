import { revisionId } from '../../flux/revision';

/** Two clusters' times say nothing when they are closer than this: clocks differ, and a clone may take a minute. */
export const CLOCK_MARGIN_MS = 120_000;
/** With arrival in Headway as a second witness, the clocks need only not contradict it. */
const WITNESSED_MARGIN_MS = 5000;
const MAX_REVISIONS = 500;

/** A source stored an artifact: at that moment, the revision was the newest on its tracked ref. */
export interface StoredArtifact {
  revision: string;
  origin: string | null;
  /** By the cluster's clock. */
  storedAt: number;
  /** By Headway's. */
  seenAt: number;
  /** Headway saw the source change, and did not just find it so. */
  witnessed: boolean;
}

export interface ObservedRevision {
  id: string;
  revision: string;
  origin: string | null;
  /** The first and the last moment at which it is known to have been the newest. */
  firstAt: number;
  at: number;
  seenAt: number;
  /** Revisions known to be older although their times are too close to tell. */
  follows: Set<string>;
  /** The tracked ref went back to before it, so later revisions need not contain it. */
  dropped: boolean;
}

const isNewer = (a: ObservedRevision, b: ObservedRevision): boolean =>
  Math.abs(a.at - b.at) > CLOCK_MARGIN_MS ? a.at > b.at : a.follows.has(b.id);

/** The order of one tracked ref's revisions, from what clusters fetched. It is partial: some pairs have no known order. */
export class ObservedOrder {
  private readonly seen = new Map<string, ObservedRevision>();
  /** Revisions that nothing is known to be newer than, latest first. More than one is a tie. */
  heads: ObservedRevision[] = [];

  get(id: string): ObservedRevision | undefined {
    return this.seen.get(id);
  }

  /** Newest first; ties are in the order of their times. */
  list(): ObservedRevision[] {
    return [...this.seen.values()].sort((a, b) => (isNewer(a, b) ? -1 : isNewer(b, a) ? 1 : b.at - a.at));
  }

  /** `previous` is the id of what the same source held before. */
  add({ revision, origin, storedAt, seenAt, witnessed }: StoredArtifact, previous: string | undefined): void {
    const id = revisionId(revision);
    const at = Math.min(storedAt, seenAt);
    const existing = this.seen.get(id);
    const left = previous === undefined || previous === id ? undefined : this.seen.get(previous);
    if (existing && left && isNewer(left, existing)) this.rewindTo(existing);
    const entry = existing ?? { id, revision, origin, firstAt: at, at, seenAt, follows: new Set(), dropped: false };
    this.seen.set(id, entry);
    entry.firstAt = Math.min(entry.firstAt, at);
    entry.at = Math.max(entry.at, at, left?.at ?? 0);
    if (!this.heads.includes(entry)) entry.seenAt = seenAt;
    if (left) {
      entry.dropped = false;
      for (const other of this.seen.values()) {
        if (other === entry || other.follows.has(id) || entry.at - other.at > CLOCK_MARGIN_MS) continue;
        const before = other === left || left.follows.has(other.id);
        if (before || (witnessed && at >= other.at - WITNESSED_MARGIN_MS)) entry.follows.add(other.id);
      }
    }
    this.settle();
  }

  /** Breaks a tie: a cluster that holds `later` is known to have held `earlier` before. Tells whether it did. */
  breakTie(earlier: string, later: string): boolean {
    const [old, current] = [earlier, later].map((id) => this.heads.find((head) => head.id === id));
    if (!old || !current || old === current) return false;
    current.follows.add(earlier);
    this.settle();
    return true;
  }

  isNewer(id: string, than: string): boolean {
    const [a, b] = [this.seen.get(id), this.seen.get(than)];
    return a !== undefined && b !== undefined && isNewer(a, b);
  }

  /** When something newer was first fetched anywhere. */
  supersededAt(id: string): number | null {
    const old = this.seen.get(id);
    let earliest = Number.POSITIVE_INFINITY;
    for (const other of old ? this.seen.values() : []) {
      if (old && isNewer(other, old))
        earliest = Math.min(earliest, other.firstAt >= old.firstAt ? other.firstAt : other.at);
    }
    return Number.isFinite(earliest) ? earliest : null;
  }

  /** On a branch, a newer revision contains an older one, unless the branch was seen to go back. */
  contains(id: string, commit: string): boolean | null {
    const [holder, wanted] = [this.seen.get(id), this.seen.get(commit)];
    if (!holder || !wanted) return null;
    if (isNewer(holder, wanted)) return wanted.dropped ? null : true;
    return isNewer(wanted, holder) && !holder.dropped ? false : null;
  }

  private rewindTo(target: ObservedRevision): void {
    for (const other of this.seen.values()) {
      if (isNewer(other, target)) other.dropped = true;
      other.follows.delete(target.id);
    }
  }

  private settle(): void {
    const byTime = [...this.seen.values()].sort((a, b) => b.at - a.at);
    for (const old of byTime.splice(MAX_REVISIONS)) this.seen.delete(old.id);
    const latest = byTime[0]?.at ?? 0;
    const recent = byTime.filter(({ at }) => latest - at <= CLOCK_MARGIN_MS);
    const heads = recent.filter((candidate) => !recent.some((other) => other.follows.has(candidate.id)));
    this.heads = heads.length > 0 ? heads : recent;
  }
}
