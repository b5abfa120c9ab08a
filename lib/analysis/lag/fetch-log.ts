import type { Ref } from '../../api/ref';
import { conditionOf, type FluxObject, isObserved } from '../../flux/object';
import { refKey, toRef } from '../../flux/ref';
import { revisionId, sameRevision } from '../../flux/revision';
import { ObservedOrder, type StoredArtifact } from './observed-revision-order';
import { matchesTrackedRef, trackedRefOf } from './tracked-ref';

const MAX_FETCHES_PER_SOURCE = 200;

export interface Fetch extends StoredArtifact {
  source: Ref;
  /** The key of a TrackedRef. */
  track: string;
}

export const storedAtOf = ({ source }: FluxObject): number | null =>
  source?.storedAt ? Date.parse(source.storedAt) : null;

/** A suspended source reports each new spec as observed, and stays Ready, without fetching. */
export const hasFetchedSpec = (source: FluxObject): boolean =>
  conditionOf(source, 'Ready')?.status === 'True' && isObserved(source) && !source.suspended;

export const fetchTime = ({ storedAt, seenAt }: StoredArtifact): number => Math.min(storedAt, seenAt);

/** What each source was seen to fetch. Adding the same fetches again, in order, rebuilds the same order. */
export class FetchLog {
  private readonly orders = new Map<string, ObservedOrder>();
  private readonly bySource = new Map<string, { fetches: Fetch[]; last: Fetch }>();
  private readonly watched = new Set<string>();

  /** Gives the fetch that it added, if the source tells of a new one. */
  observe(source: FluxObject, now: number): Fetch | null {
    const { revision, originRevision: origin } = source;
    const key = refKey(source);
    const watched = this.watched.has(key);
    this.watched.add(key);
    const tracked = trackedRefOf(source);
    if (!revision || !matchesTrackedRef(tracked, revision)) return null;

    const last = this.bySource.get(key)?.last;
    const storedAt = storedAtOf(source) ?? now;
    const ready = hasFetchedSpec(source);
    if (last?.track !== tracked.key) {
      // An artifact outlives a change of URL, so it is taken as this tracked ref's only once the present spec has worked.
      const isUnobserved = (source.observedGeneration ?? 0) < source.generation;
      if (!ready && source.generation > 1 && (isUnobserved || last)) return null;
    } else if (sameRevision(last.revision, revision)) {
      const storedAgain = ready && storedAtOf(source) !== null && storedAt > last.storedAt;
      if (!storedAgain) return null;
    }
    const fetch = {
      source: toRef(source),
      track: tracked.key,
      revision,
      origin,
      storedAt,
      seenAt: now,
      witnessed: watched,
    };
    this.add(fetch);
    return fetch;
  }

  add(fetch: Fetch): void {
    const key = refKey(fetch.source);
    const { last, fetches = [] } = this.bySource.get(key) ?? {};
    const previous = last?.track === fetch.track ? revisionId(last.revision) : undefined;
    const order = this.orders.get(fetch.track) ?? new ObservedOrder();
    this.orders.set(fetch.track, order);
    order.add(fetch, previous);
    if (!sameRevision(last?.revision ?? null, fetch.revision)) fetches.push(fetch);
    if (fetches.length > MAX_FETCHES_PER_SOURCE) fetches.shift();
    this.bySource.set(key, { fetches, last: fetch });
  }

  /** For a source that was deleted. */
  forget(source: Ref): void {
    this.bySource.delete(refKey(source));
    this.watched.delete(refKey(source));
  }

  /** For a tracked ref that no source follows any more. */
  forgetTrackedRef(key: string): void {
    this.orders.delete(key);
  }

  order(key: string): ObservedOrder | undefined {
    return this.orders.get(key);
  }

  /** The key of the tracked ref from which the source was last seen to fetch. */
  lastTrackOf(source: Ref): string | undefined {
    return this.bySource.get(refKey(source))?.last.track;
  }

  /** Oldest first. */
  fetchesOf(source: Ref): readonly Fetch[] {
    return this.bySource.get(refKey(source))?.fetches ?? [];
  }

  /** When the source moved on from a revision. Not `exact` where that was before the first fetch seen. */
  leftAt(source: Ref, revision: string | null): { at: number; exact: boolean } | null {
    const fetches = this.fetchesOf(source);
    const held = fetches.findLastIndex((fetch) => sameRevision(fetch.revision, revision));
    const next = fetches[held + 1];
    return next ? { at: fetchTime(next), exact: held >= 0 } : null;
  }
}
