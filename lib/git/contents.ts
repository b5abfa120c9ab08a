import { posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import { ChangeIndex, touches } from '../analysis/lag/change-index';
import type { CommitGraph, Range } from '../analysis/lag/commit-graph';
import type { CommitChange } from '../analysis/lag/git-facts';
import {
  type Build,
  CHART_FILES,
  Document,
  isWithin,
  joinPath,
  KUSTOMIZATION_FILES,
  type Scope,
  scopeOf,
  type Tree,
} from '../analysis/lag/scope';
import { record, text } from '../flux/json';
import { readBlobs, readChanges, readTree, type TreeEntry } from './read';
import type { Git } from './run';

const [FOLDER, SUBMODULE, SYMLINK] = ['040000', '160000', '120000'];
const REFERRING = new Set([...KUSTOMIZATION_FILES, ...CHART_FILES]);
/** Indexing pauses for other work after each batch. */
const CHANGES_PER_BATCH = 5000;
const MAX_FILES_READ = 300;
const RETRY_MS = 30_000;

interface Snapshot {
  tree: Tree;
  scopes: Map<string, Scope>;
}

const isFile = ({ mode }: TreeEntry): boolean => mode.startsWith('100');
const isYaml = (entry: TreeEntry): boolean => isFile(entry) && /\.ya?ml$/.test(entry.path);

/** What commits change and what builds read, loaded for all objects at once and only as far as lag needs it. */
export class Contents {
  private readonly index: ChangeIndex;
  private readonly snapshots = new LRUCache<string, Snapshot>({
    max: 500,
    ttl: 600_000,
    updateAgeOnGet: true,
    ttlAutopurge: true,
  });
  private readonly documents = new LRUCache<string, Document>({
    maxSize: 16_000_000,
    sizeCalculation: ({ source }) => source.length + 200,
  });
  private readonly changes = new LRUCache<string, CommitChange>({ max: 20 });
  private readonly counts = new WeakMap<Range, Map<string, number | null>>();
  private readonly wanted = new Set<Range>();
  private loading = false;
  private failedAt = 0;

  constructor(
    private readonly git: Git,
    private readonly graph: CommitGraph,
    /** Hears that answers which were unknown can be given, or why not. */
    private readonly loaded: (error?: unknown) => void,
  ) {
    this.index = new ChangeIndex(graph);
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
    const missing = new Set<number>();
    for (const range of ranges) for (const place of this.index.missing(range)) missing.add(place);
    const commits = [...missing].flatMap((place) => this.graph.at(place) ?? []);
    for (let at = 0; at < commits.length; at += CHANGES_PER_BATCH) {
      const batch = commits.slice(at, at + CHANGES_PER_BATCH);
      const changes = await readChanges(this.git, batch);
      for (const { sha } of batch) {
        const paths = changes.get(sha);
        if (!paths) throw new Error(`git could not compare commit ${sha} with its parent`);
        this.index.add(this.graph.placeOf(sha) ?? -1, paths);
      }
    }
    for (const sha of new Set(ranges.map(({ to }) => to))) {
      if (!this.snapshots.has(sha)) this.snapshots.set(sha, await this.snapshot(await readTree(this.git, sha)));
    }
  }

  async change(sha: string): Promise<CommitChange | null> {
    const commit = this.graph.get(sha);
    const known = this.changes.get(sha);
    if (known || !commit) return known ?? null;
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
    const referring = entries.filter((entry) => isFile(entry) && REFERRING.has(posix.basename(entry.path)));
    const documents = await this.read(referring);
    const plugins = [...documents].flatMap(([path, { plugins }]) =>
      plugins.map((each) => joinPath(posix.dirname(path), each)),
    );
    const configurations = entries.filter(
      (entry) => isYaml(entry) && plugins.some((each) => isWithin(entry.path, each)),
    );
    const links = await this.read(entries.filter(({ mode }) => mode === SYMLINK));
    const tree: Tree = {
      folders: new Set([
        '',
        ...entries.filter(({ mode }) => mode === FOLDER || mode === SUBMODULE).map(({ path }) => path),
      ]),
      documents: new Map([...documents, ...(await this.read(configurations))]),
      symlinks: new Map([...links].map(([path, { source }]) => [path, source])),
    };
    return { tree, scopes: new Map() };
  }

  /** By path. Only blobs that no earlier commit had are read. */
  private async read(entries: TreeEntry[]): Promise<Map<string, Document>> {
    const cached = new Map(entries.map(({ id }) => [id, this.documents.get(id)]));
    const unread = [...cached].flatMap(([id, document]) => (document ? [] : id));
    const blobs = await readBlobs(this.git, unread);
    for (const id of unread) {
      const source = blobs.get(id);
      if (source === undefined) throw new Error(`the repository lacks blob ${id}; is it a partial clone?`);
      const document = new Document(source);
      cached.set(id, document);
      this.documents.set(id, document);
    }
    return new Map(entries.map(({ id, path }) => [path, cached.get(id) as Document]));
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
