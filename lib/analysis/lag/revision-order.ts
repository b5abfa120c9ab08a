import type { FluxObject } from '../../flux/object';
import { commitOf, originCommitOf, parseRevision, revisionId } from '../../flux/revision';
import type { Range } from './commit-graph';
import { type FetchLog, storedAtOf } from './fetch-log';
import type { GitFacts } from './git-facts';
import { CLOCK_MARGIN_MS, type ObservedOrder, type ObservedRevision } from './observed-revision-order';
import { type TrackedRef, trackedRefOf } from './tracked-ref';

/** The newest revision known on a tracked ref. */
export interface Newest {
  id: string;
  ref: string | null;
  revision: string;
  origin: string | null;
  basis: 'git' | 'observed';
  /** Other revisions that clusters fetched, and that may as well be the newest. */
  rivals: string[];
}

/** All that is known about the order of revisions: from git where it is read, and from what the clusters fetched. */
export class RevisionOrder {
  constructor(
    readonly log: FetchLog,
    /** By repository key. */
    readonly mirrors: ReadonlyMap<string, GitFacts>,
  ) {}

  git(tracked: TrackedRef): GitFacts | undefined {
    return tracked.type === 'git' ? this.mirrors.get(tracked.repository) : undefined;
  }

  newest(tracked: TrackedRef): Newest | null {
    const git = this.git(tracked);
    const head = git?.head(tracked);
    const order = this.log.order(tracked.key);
    let seen = order?.heads ?? [];
    if (git && head) {
      seen = seen.filter((each) => mayBeAhead(each, head.sha, tracked, git));
      const revision = `${head.ref}@sha1:${head.sha}`;
      if (seen.length === 0) return { id: head.sha, ref: head.ref, revision, origin: null, basis: 'git', rivals: [] };
    }
    const [first, ...others] = seen.filter(
      ({ id }) => !seen.some((other) => other.id !== id && git?.graph.contains(other.id, id)),
    );
    if (!first) return null;
    const { id, revision, origin } = first;
    return {
      id,
      ref: parseRevision(revision).ref,
      revision,
      origin,
      basis: 'observed',
      rivals: [
        ...others.map((each) => each.id),
        ...(head && git && mayBeAfter(head.sha, first, git, order) ? [head.sha] : []),
      ],
    };
  }

  /** Whether `held`, which is not the newest, is older than it; null where nothing says so. */
  isOlder(source: FluxObject, held: string, newest: Newest): true | null {
    const tracked = trackedRefOf(source);
    const id = revisionId(held);
    const git = this.git(tracked);
    const order = this.log.order(tracked.key);
    if (newest.rivals.includes(id)) return null;
    if (git?.graph.get(id) && (newest.basis === 'git' || git.graph.contains(newest.id, id))) return true;
    if (order?.heads.some((head) => order.isNewer(head.id, id))) return true;
    const storedAt = source.revision === held ? storedAtOf(source) : null;
    // A shallow clone lacks older commits, but what it fetched later than the source did is the newer.
    const fetchedAt = git?.shallow ? (git.readAt ?? 0) - CLOCK_MARGIN_MS : 0;
    const laterAt =
      newest.basis === 'git'
        ? Math.max(git?.landedAt(tracked, newest.id) ?? 0, fetchedAt)
        : (order?.get(newest.id)?.at ?? 0) - CLOCK_MARGIN_MS;
    return (storedAt !== null && (laterAt ?? 0) > storedAt) || null;
  }

  /** The commits between two revisions of a source; for an OCI artifact, between their origins. */
  range(tracked: TrackedRef, from: Position, to: Position): Range | null {
    const [start, end] = [commitAt(tracked, from), commitAt(tracked, to)];
    if (!start || !end) return null;
    return (tracked.type === 'git' ? this.git(tracked) : this.mirrorWith(end))?.graph.range(start, end) ?? null;
  }

  mirrorWith(sha: string): GitFacts | undefined {
    for (const mirror of this.mirrors.values()) if (mirror.graph.get(sha)) return mirror;
    return undefined;
  }

  /** When the tracked ref moved past a revision, as early as that can be shown. */
  supersededAt(tracked: TrackedRef, revision: string, range: Range | null): number | null {
    const landed = range && this.git(tracked)?.landedAt(tracked, range.firstAdded ?? range.to);
    return earliest(landed, this.log.order(tracked.key)?.supersededAt(revisionId(revision)));
  }

  /** Whether a revision of this source includes the commit; null where that is not known. */
  contains(source: FluxObject, revision: string | null, sha: string): boolean | null {
    if (revision === null) return false;
    const tracked = trackedRefOf(source);
    const order = this.log.order(tracked.key);
    const id = revisionId(revision);
    const origin = id === revisionId(source.revision ?? '') ? source.originRevision : (order?.get(id)?.origin ?? null);
    const commit = commitAt(tracked, { revision, origin });
    if (commit === sha) return true;
    const git = tracked.type === 'git' ? this.git(tracked) : this.mirrorWith(sha);
    const isCutOff = git?.shallow && (git.graph.get(sha)?.time ?? 0) < (git.graph.get(commit ?? '')?.time ?? 0);
    if (git && commit && git.graph.get(commit) && !(isCutOff && !git.graph.contains(commit, sha))) {
      // Git has every ancestor of a commit that it has, so one that it lacks is none of them.
      return git.graph.contains(commit, sha) ?? (order?.get(sha) ? (order.contains(id, sha) ?? false) : null);
    }
    if (tracked.type === 'git' && tracked.follows !== 'branch') return null;
    const built =
      tracked.type === 'oci' ? order?.list().findLast((each) => originCommitOf(each.origin) === sha)?.id : sha;
    return order?.contains(id, built ?? sha) ?? null;
  }
}

export interface Position {
  revision: string | null;
  origin: string | null;
}

export const commitAt = (tracked: TrackedRef, { revision, origin }: Position): string | null =>
  tracked.type === 'git' ? commitOf(revision) : originCommitOf(origin);

export function earliest(...times: (number | null | undefined)[]): number | null {
  const given = times.filter((time) => typeof time === 'number');
  return given.length > 0 ? Math.min(...given) : null;
}

/** Whether a cluster may have fetched something that git, as last read, does not have at its head yet. */
function mayBeAhead(seen: ObservedRevision, head: string, tracked: TrackedRef, git: GitFacts): boolean {
  if (!git.authoritative && seen.id !== head && git.graph.contains(seen.id, head)) return true;
  const readSince = git.authoritative ? seen.seenAt : seen.at + CLOCK_MARGIN_MS;
  if (seen.id === head || (git.readAt ?? 0) >= readSince) return false;
  if (git.graph.contains(head, seen.id)) return false;
  return (git.landedAt(tracked, head) ?? 0) <= seen.at + CLOCK_MARGIN_MS;
}

/** Whether a shallow clone's head may be newer than what a cluster fetched at about the same time. */
function mayBeAfter(head: string, seen: ObservedRevision, git: GitFacts, order: ObservedOrder | undefined): boolean {
  const isKnownOlder = order?.isNewer(seen.id, head) || git.graph.contains(seen.id, head);
  return git.shallow && !isKnownOlder && (git.readAt ?? 0) > seen.at - CLOCK_MARGIN_MS;
}
