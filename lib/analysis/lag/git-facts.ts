import type { Build } from './build-inputs';
import type { CommitGraph, Range } from './commit-graph';
import type { TrackedRef } from './tracked-ref';

/** What has been read of one repository. Every answer is from memory; what is missing is fetched for the next time. */
export interface GitFacts {
  readonly graph: CommitGraph;
  /** When the last reading that worked began; for a clone, when it was last fetched. */
  readonly readAt: number | null;
  /** Why the last reading failed. */
  readonly problem: string | null;
  /** False for somebody's clone, which may be older than what the clusters fetch. */
  readonly authoritative: boolean;
  /** Whether older commits are cut off, so that one which git lacks may be an ancestor all the same. */
  readonly shallow: boolean;
  head(tracked: TrackedRef): { ref: string; sha: string } | null;
  /** When a commit reached the tracked ref: its own time, unless it was seen to arrive later. */
  landedAt(tracked: TrackedRef, sha: string): number | null;
  /** The commits of the range that touch any of these builds, by their place; null while or where that is unknown. */
  relevant(range: Range, builds: Build[]): ReadonlySet<number> | null;
  /** Whether what they build from differs between two commits, which it does not after a revert; null while unknown. */
  differs(from: string, to: string, builds: Build[]): boolean | null;
}

/** What differs between two commits. */
export interface CommitChange {
  touches(build: Build): boolean;
  /** The folders that the Kustomizations and charts in this build's manifests begin to build. */
  newBuilds(build: Build): Build[];
}
