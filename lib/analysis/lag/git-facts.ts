import type { Build } from './build-inputs';
import type { CommitGraph, Range } from './commit-graph';
import type { TrackedRef } from './tracked-ref';

/** What has been read of one repository. Every answer is from memory; what is missing is fetched for the next time. */
export interface GitFacts {
  readonly graph: CommitGraph;
  /** When the last reading that worked began. */
  readonly readAt: number | null;
  /** Why the last reading failed. */
  readonly problem: string | null;
  /** False for somebody's clone, which may be older than what the clusters fetch. */
  readonly authoritative: boolean;
  head(tracked: TrackedRef): { ref: string; sha: string } | null;
  /** When a commit reached the tracked ref: its own time, unless it was seen to arrive later. */
  landedAt(tracked: TrackedRef, sha: string): number | null;
  /** How many commits of the range touch any of these builds; null while or where that is unknown. */
  relevant(range: Range, builds: Build[]): number | null;
}

/** What one commit changed against its first parent. */
export interface CommitChange {
  paths: string[];
  /** The names of the HelmReleases that its files define or patch. */
  releases: Set<string>;
  touches(build: Build): boolean;
}
