import type { FluxObject } from '../../flux/object';
import { parseRevision, revisionId, shortRef, shortRevision } from '../../flux/revision';
import { msOrNull } from '../../formats/time';
import type { LagDraft } from '../permissions/mentions';
import { sentence } from '../permissions/mentions';
import type { ClusterContext } from '../status/analysers';
import type { Build } from './build-inputs';
import type { Range } from './commit-graph';
import { behind, type Counts, type Delay, fetchDelay, UNCOUNTED, upToDate } from './delay-reasons';
import { storedAtOf } from './fetch-log';
import type { Newest, Position, RevisionOrder } from './revision-order';
import { describeTrackedRef, isPinned, matchesTrackedRef, trackedRefOf } from './tracked-ref';

/** How a source stands to the newest revision of its tracked ref. */
export interface SourceGap {
  /** What everything that reads the source should come to run. */
  target: Position;
  /** Null unless the source is behind. */
  delay: Delay | null;
  /** The lag of whatever has caught up with the source, while the source is not behind. */
  upToDate: LagDraft;
}

/** In the source's own spelling of the ref. */
function spell(newest: Newest, held: string): string {
  const { ref, algorithm } = parseRevision(held);
  const same = ref !== null && newest.ref !== null && shortRef(ref) === shortRef(newest.ref);
  return same ? `${ref}@${algorithm}:${newest.id}` : newest.revision;
}

/** `held` is its artifact's revision, or for a source that lost its artifact, what was last applied from it. */
export function sourceGap(
  source: FluxObject,
  held: string,
  revisionOrder: RevisionOrder,
  clusterContext: ClusterContext,
): SourceGap {
  const tracked = trackedRefOf(source);
  const git = revisionOrder.git(tracked);
  const own = { revision: held, origin: source.originRevision };
  const newest = tracked.type === 'other' || tracked.follows === 'commit' ? null : revisionOrder.newest(tracked);
  const current = newest?.id === revisionId(held);
  const waitFor = (target: Position, since: number | null): SourceGap => {
    const wanted = target.revision ?? tracked.name;
    const until = since === null ? null : Math.min(since, clusterContext.now);
    return { target, delay: fetchDelay(source, wanted, until, clusterContext), upToDate: upToDate(wanted, false) };
  };

  if (!current && !matchesTrackedRef(tracked, held)) {
    const pinned =
      tracked.follows === 'commit' ? `${tracked.type === 'git' ? 'sha1' : 'sha256'}:${tracked.name}` : null;
    return waitFor({ revision: newest?.revision ?? pinned, origin: newest?.origin ?? null }, msOrNull(source.editedAt));
  }
  if (newest && !current && revisionOrder.isOlder(source, held, newest)) {
    const target = { revision: spell(newest, held), origin: newest.origin };
    const superseded = revisionOrder.supersededAt(tracked, held, revisionOrder.range(tracked, own, target));
    const order = revisionOrder.log.order(tracked.key);
    const since = superseded ?? git?.landedAt(tracked, newest.id) ?? order?.get(newest.id)?.firstAt ?? null;
    // Whatever a commit's own date says, it was not there when the source last stored its artifact.
    return waitFor(target, since === null ? null : Math.max(since, storedAtOf(source) ?? 0));
  }

  const settled = (lag: LagDraft): SourceGap => ({ target: own, delay: null, upToDate: lag });
  if (isPinned(tracked)) {
    const summary = sentence`${source} is pinned to ${describeTrackedRef(tracked)}.`;
    return settled({ ...upToDate(held, tracked.follows === 'commit' || (current && newest.basis === 'git')), summary });
  }
  if (newest && (!current || newest.rivals.length > 0)) {
    const uncertainty =
      newest.basis === 'git'
        ? `Git does not have ${shortRevision(held)}; the head of ${tracked.name} is ${shortRevision(newest.revision)}.`
        : `${git?.shallow ? 'The clusters and git' : 'Clusters'} hold different revisions, and nothing shows yet which is newer.`;
    return settled(upToDate(null, false, uncertainty));
  }
  if (git?.problem) {
    return settled({ ...upToDate(held, false, 'Git cannot be read, so there may be newer commits.'), stale: true });
  }
  return settled(upToDate(held, newest?.basis === 'git'));
}

/** Without `builds`, the commits' relevance is unknown. */
export function countRange(
  source: FluxObject,
  range: Range | null,
  builds: Build[] | null,
  revisionOrder: RevisionOrder,
): Counts {
  if (!range) return UNCOUNTED;
  const commits = range.added.length;
  // A branch that only went back has no commit to count, and is a change all the same.
  if (commits === 0) return UNCOUNTED;
  const git = revisionOrder.git(trackedRefOf(source));
  if (!git || !builds) return { commits, relevantCommits: null };
  // What another repository adds to the artifact may refer to anything in this one.
  return { commits, relevantCommits: source.source?.includes ? commits : (git.relevant(range, builds)?.size ?? null) };
}

/** Counts from a git that cannot be read never make it calm. */
export function lagBehind(source: FluxObject, delay: Delay, counts: Counts, revisionOrder: RevisionOrder): LagDraft {
  if (!revisionOrder.git(trackedRefOf(source))?.problem) return behind(delay, counts);
  return { ...behind(delay, { ...counts, relevantCommits: counts.relevantCommits || null }), stale: true };
}
