import type { CommitSource } from '../../api/commit';
import { fetchesGit } from '../../flux/kinds';
import { describeRef, toRef } from '../../flux/ref';
import { commitOf, sameRevision, shortRevision } from '../../flux/revision';
import { isoOrNull } from '../../formats/time';
import type { Build } from '../lag/build-inputs';
import { allowance, intervalOf } from '../lag/delay-reasons';
import { fetchTime } from '../lag/fetch-log';
import { revisionsUsed } from '../lag/find-commits';
import type { Held } from '../lag/held-revisions';
import { commitAt, earliest } from '../lag/revision-order';
import { describeTrackedRef, isPinned, trackedRefOf } from '../lag/tracked-ref';
import type { Entry } from '../view/entry';
import type { CommitSearch } from './commit-search';

/** How one source stands to a commit: whether and when it fetched it, and which of its revisions contain it. */
export class CommitAtSource {
  private readonly answers = new Map<string | null, boolean | null>();
  readonly fetched: boolean | null;
  /** False where the source follows a tag or a branch that the commit is not on. */
  readonly expected: boolean;
  readonly fetchedAt: number | null;
  /** No change on the cluster before this moment is the commit's. */
  readonly since: number | null;
  /** When the source fetched something later; null until it has. */
  readonly passedAt: number | null;
  /** Whether what happens on the cluster now may be the commit's doing: it is the latest, or has never been applied. */
  readonly live: boolean;
  /** Applied once, and since followed by another, so nothing that happens now is about it. */
  readonly closed: boolean;
  /** What the source held before the fetch that brought the commit. */
  private readonly heldBefore: string | null;

  constructor(
    readonly source: Entry,
    private readonly search: CommitSearch,
  ) {
    const { object } = source;
    const { revisionOrder, sha, fleet, first = sha } = search;
    const tracked = trackedRefOf(object);
    const graph = revisionOrder.git(tracked)?.graph;
    const delivery = search.deliveryTo(object.cluster);
    const usedBefore = (): boolean =>
      tracked.follows === 'branch' &&
      !revisionOrder.log.order(tracked.key)?.get(sha)?.dropped &&
      [...revisionsUsed(fleet, source)].some((revision) => commitAt(tracked, { revision, origin: null }) === sha);
    this.fetched = revisionOrder.contains(object, object.revision, sha) ?? (usedBefore() || null);
    this.answers.set(object.revision, this.fetched);
    const newest = revisionOrder.newest(tracked)?.revision;
    this.expected = this.fetched === true || (newest ? this.includes(newest) !== false : !isPinned(tracked));

    const fetches = revisionOrder.log.fetchesOf(object);
    const at = this.fetched ? fetches.findIndex(({ revision }) => revisionOrder.contains(object, revision, first)) : -1;
    const fetch = fetches[at];
    // The first artifact that was seen may have been stored long after an older commit arrived.
    const seen = fetch && (at > 0 || commitAt(tracked, fetch) === first);
    this.fetchedAt = seen ? fetchTime(fetch) : this.fetched ? (delivery?.fetchedAt ?? null) : null;
    // A fetch that was not witnessed may have been one of several, or the same artifact stored again.
    const previous = fetches[at - 1];
    const earliestAt = graph?.get(first)?.time ?? (previous && fetchTime(previous));
    this.since = fetch?.witnessed && seen ? this.fetchedAt : earliest(this.fetchedAt, earliestAt);
    this.heldBefore = previous?.revision ?? graph?.get(first)?.parents[0] ?? null;
    const next = seen ? fetches[at + 1] : undefined;
    const following = seen ? null : graph?.range(sha, commitOf(object.revision) ?? '')?.firstAdded;
    const polledBy = following ? (graph?.get(following)?.time ?? 0) + allowance(intervalOf(object)) : null;
    this.passedAt = next ? fetchTime(next) : this.fetched && !seen ? (polledBy ?? this.since ?? 0) : null;
    this.live = this.passedAt === null || delivery?.open === true;
    this.closed = this.fetched === true && this.passedAt !== null && delivery?.applied === true && !delivery.open;
  }

  includes(revision: string | null): boolean | null {
    if (!this.answers.has(revision)) {
      const { object } = this.source;
      const held = sameRevision(revision, object.revision) && this.answers.has(object.revision);
      this.answers.set(
        revision,
        held ? this.fetched : this.search.revisionOrder.contains(object, revision, this.search.sha),
      );
    }
    return this.answers.get(revision) ?? null;
  }

  /** Whether an object that got as far as `held` has the commit's change to these builds. */
  isIn({ revision, partial }: Held, builds: Build[] | null): boolean | null {
    const included = this.includes(revision);
    return included && partial ? this.others(this.search.sha, revision, builds) : included;
  }

  /** Null where git cannot tell. */
  touches(builds: Build[] | null): boolean | null {
    const { change } = this.search;
    return change && builds && fetchesGit(this.source.object.kind) ? builds.some(change.touches) : null;
  }

  /** Whether a build at this revision has yet to create a Kustomization or a chart that the commit touches. */
  leadsToTouched(revision: string | null, builds: Build[] | null, exists: (build: Build) => boolean): boolean {
    const pending = this.search.changesSince.get(commitOf(revision) ?? '');
    const created = builds?.flatMap((build) => pending?.newBuilds(build) ?? []) ?? [];
    return this.touches(created.filter((build) => !exists(build))) === true;
  }

  /** Whether a later commit that the source holds touches these builds. */
  laterTouches(builds: Build[] | null): boolean {
    return this.others(this.search.sha, this.source.object.revision, builds);
  }

  /** Whether any commit from this one's fetch on touches these builds. */
  anyTouches(builds: Build[] | null): boolean {
    return this.others(this.heldBefore, this.source.object.revision, builds);
  }

  private others(from: string | null, to: string | null, builds: Build[] | null): boolean {
    const git = this.search.revisionOrder.git(trackedRefOf(this.source.object));
    const range = git?.graph.range(commitOf(from) ?? '', commitOf(to) ?? '');
    return Boolean(range?.added.length && builds && git?.relevant(range, builds)?.size);
  }

  /** `shown` is the source as the viewer sees it. */
  step({ object, resource }: Entry): CommitSource {
    const state = this.fetched ? 'fetched' : this.fetched === false ? 'not-fetched' : 'unknown';
    const { revision, lag } = resource;
    const summary = this.summary(lag?.behind ? lag.summary : null);
    return { ...toRef(object), state, at: isoOrNull(this.fetchedAt), revision, summary, lag };
  }

  private summary(delay: string | null): string {
    const { object } = this.source;
    const tracked = trackedRefOf(object);
    const [name, held] = [describeRef(object), shortRevision(object.revision ?? 'nothing')];
    const exact = commitAt(tracked, { revision: object.revision, origin: object.originRevision }) === this.search.sha;
    if (this.fetched) return exact ? `${name} holds it.` : `${name} holds ${held}, which contains it.`;
    if (this.fetched === null) return `${name} holds ${held}, and nothing shows whether that contains it.`;
    if (isPinned(tracked)) return `${name} is pinned to ${describeTrackedRef(tracked)}, which does not contain it.`;
    if (!this.expected) return `${name} follows ${tracked.name}, which does not contain it.`;
    return delay ?? `${name} holds ${held}, which does not contain it.`;
  }
}
