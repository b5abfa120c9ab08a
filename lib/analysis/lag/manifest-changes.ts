import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type JsonObject, record, records, text, texts } from '../../formats/json';
import { type Build, Document, joinPath, KUSTOMIZATION_FILES, newBuild, type Tree } from './build-inputs';

/** The objects that a change reaches. Null stands for any kind, or any name. */
export interface ManifestPattern {
  kind: string | null;
  name: string | null;
}

export interface ManifestChange extends ManifestPattern {
  /** The file that changed. */
  path: string;
  /** The folder that the object builds from now on, if that is new. */
  builds?: Build;
}

export const ANY_MANIFEST: ManifestPattern = { kind: null, name: null };
const GENERATORS = { configMapGenerator: 'ConfigMap', secretGenerator: 'Secret' };
const PATCHES = ['patches', 'patchesJson6902', 'patchesStrategicMerge'];
const RESOURCES = ['resources', 'bases'];
const WORKLOAD_FIELDS = ['images', 'replicas'];
const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet', 'Job'];
/** Fields of a kustomization file whose files may change any object. */
const TRANSFORMERS = ['transformers', 'generators', 'replacements', 'configurations', 'crds'];

export const isManifestFile = (path: string): boolean => /\.(?:ya?ml|json)$/.test(path) || isKustomizationFile(path);
const isKustomizationFile = (path: string): boolean => KUSTOMIZATION_FILES.includes(posix.basename(path));

/** A regular expression or a variable may stand for any name. */
const literal = (value: unknown): string | null => (/^[\w.:-]+$/.test(text(value) ?? '') ? text(value) : null);

const patternOf = (manifest: JsonObject): ManifestPattern => ({
  kind: literal(manifest.kind),
  name: literal(record(manifest.metadata).name),
});

/** `renames` where the build may put a prefix or a suffix on names. */
export function matches(
  pattern: ManifestPattern,
  { kind, name }: { kind: string; name: string },
  renames: boolean,
): boolean {
  if (pattern.kind !== null && pattern.kind !== kind) return false;
  if (pattern.name === null || pattern.name === name) return true;
  const generated = kind === 'ConfigMap' || kind === 'Secret';
  return renames ? name.includes(pattern.name) : generated && name.replace(/-[a-z0-9]{10}$/, '') === pattern.name;
}

/** What one file's change does to objects. An added or removed file has '' on one side. */
export function changesIn(path: string, before: string, after: string): ManifestChange[] {
  if (!isKustomizationFile(path)) return documentChanges(before, after).map((change) => ({ ...change, path }));
  // A new folder's `namespace` or labels apply to its own objects, which are new too.
  const changes = kustomizationChanges(before, after).filter(({ name }) => (before && after) || name !== null);
  return changes.map((change) => ({ ...change, path }));
}

/** Only the documents whose text differs are parsed, and never a CRD, which can be a megabyte. */
function documentChanges(before: string, after: string): Omit<ManifestChange, 'path'>[] {
  const [old, now] = [before, after].map((source) => new Set(source.split(/^---(?=\s|$)/m))) as [
    Set<string>,
    Set<string>,
  ];
  const parse = (own: Set<string>, other: Set<string>): (unknown[] | null)[] =>
    [...own]
      .filter((part) => !other.has(part) && part.includes('kind') && !/^kind: CustomResourceDefinition/m.test(part))
      .map((part) => new Document(part).values);
  const parsed = [parse(old, now), parse(now, old)];
  const [was = [], is = []] = parsed.map((parts) =>
    parts
      .flatMap((values) => records(values))
      .flatMap((value) => (value.kind === 'List' ? records(value.items) : [value]))
      .filter(({ kind, metadata }) => text(kind) && metadata)
      .map(withoutSuspend),
  );
  const known = new Set(was.map((manifest) => builtBy(manifest)?.key));
  const changes = difference(was, is).map((manifest) => {
    const builds = builtBy(manifest);
    return { ...patternOf(manifest), ...(builds && !known.has(builds.key) && { builds }) };
  });
  return parsed.flat().includes(null) ? [...changes, ANY_MANIFEST] : changes;
}

/** Suspending an object in git asks nothing of it that it could fail to do. */
function withoutSuspend(manifest: JsonObject): JsonObject {
  const { suspend: _, ...spec } = record(manifest.spec);
  return { ...manifest, spec };
}

function builtBy({ kind, spec }: JsonObject): Build | null {
  if (kind === 'Kustomization') return newBuild('kustomize', text(record(spec).path) ?? './', []);
  const chart = kind === 'HelmRelease' ? record(record(record(spec).chart).spec) : record(spec);
  const path = record(chart.sourceRef).kind === 'GitRepository' ? text(chart.chart) : null;
  return path ? newBuild('helm', path, []) : null;
}

/** The items that only one of the lists has. */
function difference<T>(a: T[], b: T[]): T[] {
  const only = (own: T[], other: T[]): T[] =>
    own.filter((item) => !other.some((each) => isDeepStrictEqual(item, each)));
  return [...only(a, b), ...only(b, a)];
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function kustomizationChanges(before: string, after: string): ManifestPattern[] {
  const [was, is] = [before, after].map((source) => new Document(source).values);
  if (!was || !is) return [ANY_MANIFEST];
  const [old, now] = [record(was[0]), record(is[0])];
  const fields = [...new Set([...Object.keys(old), ...Object.keys(now)])];
  return fields
    .filter((field) => !['apiVersion', 'kind'].includes(field) && !isDeepStrictEqual(old[field], now[field]))
    .flatMap((field): ManifestPattern[] => {
      const changed = difference(listOf(old[field]), listOf(now[field]));
      if (PATCHES.includes(field)) return changed.flatMap((patch) => targetsOf(patch) ?? ANY_MANIFEST);
      if (field in GENERATORS) return changed.map((generator) => generatedBy(field, record(generator)));
      if (field === 'generatorOptions') return Object.keys(GENERATORS).map((each) => generatedBy(each, {}));
      if (WORKLOAD_FIELDS.includes(field) && !now.configurations)
        return WORKLOADS.map((kind) => ({ kind, name: null }));
      if (!RESOURCES.includes(field)) return [ANY_MANIFEST];
      // A base that takes another's place may define the same objects differently.
      const [added, removed] = [now, old].map((side) =>
        texts(side[field]).some((each) => changed.includes(each) && !isManifestFile(each)),
      );
      return added && removed ? [ANY_MANIFEST] : [];
    });
}

const generatedBy = (field: string, { name }: JsonObject): ManifestPattern => ({
  kind: GENERATORS[field as keyof typeof GENERATORS],
  name: literal(name),
});

/** Null for a patch in a file of its own that names its objects there. */
function targetsOf(patch: unknown): ManifestPattern[] | null {
  const { target, patch: inline } = record(patch);
  if (target) return [{ kind: literal(record(target).kind), name: literal(record(target).name) }];
  const source = text(inline) ?? (text(patch)?.includes('\n') ? text(patch) : null);
  return source === null ? null : (new Document(source).values?.map((each) => patternOf(record(each))) ?? null);
}

/** The files that kustomization files turn into objects, or apply to them, with those objects. */
export function filesUsedBy(tree: Tree): Map<string, ManifestPattern[]> {
  const used = new Map<string, ManifestPattern[]>();
  for (const [file, { values }] of tree.documents) {
    if (!isKustomizationFile(file)) continue;
    const kustomization = record(values?.[0]);
    const add = (path: string | null, patterns: ManifestPattern[] | null): void => {
      const whole = path && joinPath(posix.dirname(file), path.slice(path.indexOf('=') + 1));
      if (whole && patterns) used.set(whole, [...(used.get(whole) ?? []), ...patterns]);
    };
    for (const patch of PATCHES.flatMap((field) => records(kustomization[field])))
      add(text(patch.path), targetsOf(patch));
    for (const field of Object.keys(GENERATORS)) {
      for (const generator of records(kustomization[field])) {
        for (const path of [...texts(generator.files), ...texts(generator.envs), text(generator.env)])
          add(path, [generatedBy(field, generator)]);
      }
    }
    for (const item of TRANSFORMERS.flatMap((field) => listOf(kustomization[field])))
      add(text(item) ?? text(record(item).path), [ANY_MANIFEST]);
  }
  return used;
}
