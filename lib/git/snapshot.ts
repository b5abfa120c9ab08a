import { type Build, isWithin, type Scope, scopeOf, type Tree } from '../analysis/lag/build-inputs';
import { touches } from '../analysis/lag/changed-paths-index';
import { filesUsedBy, type ManifestChange, type ManifestPattern, matches } from '../analysis/lag/manifest-changes';

/** What a commit does to files and to the objects in them. */
export interface Edits {
  paths: string[];
  manifests: ManifestChange[];
}

/** One commit's tree, with what each build reads in it. */
export class Snapshot {
  private readonly scopes = new Map<string, Scope>();
  private readonly renaming = new Map<string, boolean>();
  private readonly patterns = new WeakMap<Edits, Map<string, ManifestPattern[]>>();
  private used: Map<string, ManifestPattern[]> | undefined;

  constructor(private readonly tree: Tree) {}

  scopeOf(build: Build): Scope {
    if (!this.scopes.has(build.key)) this.scopes.set(build.key, scopeOf(this.tree, build));
    return this.scopes.get(build.key) ?? null;
  }

  /** Whether the edits change the object that the build is narrowed to. */
  changesManifest(edits: Edits, build: Build): boolean {
    const { manifest } = build;
    return this.patternsOf(edits, build).some(
      (pattern) => !manifest || matches(pattern, manifest, this.renames(build)),
    );
  }

  private patternsOf(edits: Edits, build: Build): ManifestPattern[] {
    const byBuild = this.patterns.get(edits) ?? new Map<string, ManifestPattern[]>();
    this.patterns.set(edits, byBuild);
    const known = byBuild.get(build.key);
    if (known) return known;
    this.used ??= filesUsedBy(this.tree);
    const isRead = (path: string): boolean => touches([path])(this.scopeOf(build));
    const patterns = [
      ...edits.manifests.filter(({ path }) => isRead(path)),
      ...edits.paths
        .filter((path) => this.used?.has(path) && isRead(path))
        .flatMap((path) => this.used?.get(path) ?? []),
    ];
    byBuild.set(build.key, patterns);
    return patterns;
  }

  private renames(build: Build): boolean {
    const scope = [...(this.scopeOf(build) ?? [''])];
    const renames =
      this.renaming.get(build.key) ??
      [...this.tree.documents].some(
        ([path, { source }]) => /^name(?:Prefix|Suffix):/m.test(source) && scope.some((each) => isWithin(path, each)),
      );
    this.renaming.set(build.key, renames);
    return renames;
  }
}
