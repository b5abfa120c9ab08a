import { LRUCache } from 'lru-cache';
import { type Build, Document, type Scope, scopeOf, type Tree } from '../analysis/lag/build-inputs';
import { ChangeIndex, touches } from '../analysis/lag/changed-paths-index';
import type { CommitGraph, Range } from '../analysis/lag/commit-graph';
import type { CommitChange } from '../analysis/lag/git-facts';
import { record, text } from '../formats/json';
import { readBlobs, readChanges, readTree, type TreeEntry } from './read-objects';
import type { Git } from './run-git';
import { isYaml, TreeReader } from './tree-reader';

/** Indexing pauses for other work after each batch. */
const CHANGES_PER_BATCH = 5000;
const MAX_FILES_READ = 300;
const RETRY_MS = 30_000;

interface Snapshot {
  tree: Tree;
  scopes: Map<string, Scope>;
}

/** What commits change and what builds read, loaded for all objects at once and only as far as lag needs it. */
export class Contents {
  private readonly index: ChangeIndex;
  private readonly snapshots = new LRUCache<string, Snapshot>({
    max: 500,
    ttl: 600_000,
    updateAgeOnGet: true,
    ttlAutopurge: true,
  });
  private readonly trees: TreeReader;
  private readonly changes = new LRUCache<string, CommitChange>({ max: 20 });
  private readonly counts = new WeakMap<Range, Map<string, number | null>>();
  private readonly wanted = new Set<Range>();
  private loading = false;
  private failedAt = 0;

  constructor(
    private readonly git: Git,
    private readonly graph: CommitGraph,
    /** Called when answers which were unknown can be given, or why not. */
    private readonly loaded: (error?: unknown) => void,
  ) {
    this.index = new ChangeIndex(graph);
    this.trees = new TreeReader(git);
  }

  relevant(range: Range, builds: Build[]): number | null {
    const key = builds.length === 1 ? builds[0]?.key : undefined;
    const counts = this.counts.get(range) ?? new Map<string, number | null>();
    const counted = key === undefined ? undefined : counts.get(key);
    if (counted !== undefined) return counted;
    const snapshot = this.wanted.has(range) ? undefined : this.snapshots.get(range.to);
    if (!snapshot || this.index.missing(range).length > 0) {
      this.wanted.add(range);
      void this.loadWanted();
      return null;
    }
    const scope = scopeOfAll(snapshot, builds);
    const count = scope === null ? range.added.length : (this.index.touching(range, scope)?.size ?? null);
    if (key !== undefined) this.counts.set(range, counts.set(key, count));
    return count;
  }

  /** The commits that `relevant` counts, by their place in the graph. */
  async touching(range: Range, builds: Build[]): Promise<ReadonlySet<number>> {
    await this.load([range]);
    const snapshot = this.snapshots.get(range.to);
    return this.index.touching(range, snapshot ? scopeOfAll(snapshot, builds) : null) ?? new Set();
  }

  /** Reads all that `relevant` needs for these ranges. */
  async load(ranges: Range[]): Promise<void> {
    // The longest range usually holds all the others' commits.
    const [longest, ...others] = ranges.toSorted((a, b) => b.added.length - a.added.length);
    await this.indexChanges(longest ? [longest] : []);
    await this.indexChanges(others);
    for (const sha of new Set(ranges.map(({ to }) => to))) {
      if (!this.snapshots.has(sha)) this.snapshots.set(sha, await this.snapshot(await readTree(this.git, sha)));
    }
  }

  async change(sha: string): Promise<CommitChange | null> {
    const commit = this.graph.get(sha);
    const cached = this.changes.get(sha);
    if (cached || !commit) return cached ?? null;
    const [changes, entries] = await Promise.all([readChanges(this.git, [commit]), readTree(this.git, sha)]);
    const paths = changes.get(sha) ?? [];
    const snapshot = this.snapshots.get(sha) ?? (await this.snapshot(entries));
    const changed = new Set(paths);
    const files = entries.filter((entry) => changed.has(entry.path) && isYaml(entry)).slice(0, MAX_FILES_READ);
    const sources = [
      ...(
        await readBlobs(
          this.git,
          files.map(({ id }) => id),
        )
      ).values(),
    ];
    const releases = sources
      .filter((source) => source.includes('HelmRelease'))
      .flatMap((source) => new Document(source).values ?? [])
      .flatMap((value) => (record(value).kind === 'HelmRelease' && text(record(record(value).metadata).name)) || []);
    const touched = touches(paths);
    const change: CommitChange = {
      paths,
      releases: new Set(releases),
      touches: (build) => touched(scopeIn(snapshot, build)),
    };
    this.changes.set(sha, change);
    return change;
  }

  private async indexChanges(ranges: Range[]): Promise<void> {
    const missing = new Set(ranges.flatMap((range) => this.index.missing(range)));
    const commits = [...missing].flatMap((place) => this.graph.at(place) ?? []);
    for (let at = 0; at < commits.length; at += CHANGES_PER_BATCH) {
      const batch = commits.slice(at, at + CHANGES_PER_BATCH);
      const changes = await readChanges(this.git, batch);
      for (const { sha } of batch) {
        const paths = changes.get(sha);
        if (!paths) throw new Error(`git could not compare commit ${sha} with its parent`);
        this.index.add(this.graph.placeOf(sha) ?? 0, paths);
      }
    }
  }

  private async loadWanted(): Promise<void> {
    if (this.loading || Date.now() - this.failedAt < RETRY_MS) return;
    this.loading = true;
    // The rest of the fleet's batch asks first.
    await new Promise(setImmediate);
    let failure: unknown;
    const ranges = [...this.wanted];
    try {
      await this.load(ranges);
    } catch (error) {
      failure = error;
      this.failedAt = Date.now();
    }
    for (const range of ranges) this.wanted.delete(range);
    this.loading = false;
    this.loaded(failure);
  }

  private async snapshot(entries: TreeEntry[]): Promise<Snapshot> {
    return { tree: await this.trees.read(entries), scopes: new Map() };
  }
}

function scopeIn({ tree, scopes }: Snapshot, build: Build): Scope {
  if (!scopes.has(build.key)) scopes.set(build.key, scopeOf(tree, build));
  return scopes.get(build.key) ?? null;
}

function scopeOfAll(snapshot: Snapshot, builds: Build[]): Scope {
  const scopes = builds.map((build) => scopeIn(snapshot, build));
  return scopes.includes(null) ? null : new Set(scopes.flatMap((scope) => [...(scope ?? [])]));
}
