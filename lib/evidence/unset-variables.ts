import type { UnsetVariable } from '../analysis/status/lookups';
import { buildManifests, type Files } from '../analysis/variables/build-manifests';
import type { Manifest } from '../analysis/variables/manifest';
import type { FleetView } from '../analysis/view/fleet-view';
import { inventoryId, parseInventoryId } from '../flux/inventory-id';
import type { FluxObject } from '../flux/object';
import { uniqueBy } from '../formats/collections';
import { type JsonObject, record, records, text } from '../formats/json';
import { core, orNote, type Reader } from './cluster-reader';

/** The files that a Kustomization last applied; null where no `--git` has them. */
export type AppliedFiles = (kustomization: FluxObject) => Promise<Files | null>;

interface VariableSource {
  kind: string;
  namespace: string;
  name: string;
}

/** Finds the variables that a Kustomization uses and nothing defines. Of a Secret, only the keys are ever taken. */
export class VariableReader {
  constructor(
    private readonly reader: Reader,
    private readonly view: FleetView,
    private readonly filesOf: AppliedFiles,
  ) {}

  /** Undefined where that cannot be told. */
  async unsetIn(object: FluxObject): Promise<UnsetVariable[] | undefined> {
    const build = await this.build(object);
    if (!build) return undefined;
    const postBuild = record(build.spec.postBuild);
    const defined = new Set(Object.keys(record(postBuild.substitute)));
    // The source may ignore a file, and a patch may delete an object.
    const applied = (object.inventory ?? []).flatMap((id) => parseInventoryId(id) ?? []);
    const isApplied = ({ kind, name }: Manifest): boolean =>
      applied.some((item) => item.kind === kind && (item.name.includes(name) || name.includes('${')));
    const uses = build.manifests.flatMap((each) =>
      each.uses.length > 0 && !each.optsOut && isApplied(each) ? each.uses : [],
    );
    const allDefined = (): boolean => uses.every(({ name }) => defined.has(name));

    const sources = records(postBuild.substituteFrom)
      .map(({ kind, name }) => ({ kind: text(kind) ?? '', name: text(name) ?? '', namespace: object.namespace }))
      .sort((a, b) => Number(a.kind === 'Secret') - Number(b.kind === 'Secret'));
    for (const source of sources) {
      if (allDefined()) return [];
      // A Secret is read only where its keys in git do not settle the question.
      const inGit = source.kind === 'Secret' ? await this.keysInGit(source) : undefined;
      for (const key of inGit ?? []) defined.add(key);
      const keys = allDefined() ? [] : ((await this.liveKeys(source)) ?? inGit ?? (await this.keysInGit(source)));
      if (!keys) return undefined;
      for (const key of keys) defined.add(key);
    }
    // With no variable at all, Flux leaves the manifests as they are.
    if (defined.size === 0 && postBuild.substituteStrategy !== 'Always') return [];
    const unset = uses.filter(({ name }) => !defined.has(name)).map(({ name, file }) => ({ name, file }));
    return uniqueBy(unset.toReversed(), ({ name }) => name).sort((a, b) => a.name.localeCompare(b.name));
  }

  private async build(object: FluxObject): Promise<{ spec: JsonObject; manifests: Manifest[] } | undefined> {
    const files = await this.filesOf(object);
    const live = files && (await orNote(new Set(), this.reader.fluxObject(object)));
    if (!files || !live) return undefined;
    const spec = record(live.spec);
    return { spec, manifests: await buildManifests(files, spec) };
  }

  private async liveKeys({ kind, namespace, name }: VariableSource): Promise<string[] | undefined> {
    const found = this.reader.get(core(kind === 'Secret' ? 'secrets' : 'configmaps'), namespace, name);
    return orNote(
      new Set(),
      found.then((object) => Object.keys(record(object?.data))),
    );
  }

  /** From the files of the Kustomization that applies it. */
  private async keysInGit(source: VariableSource): Promise<string[] | undefined> {
    const id = inventoryId({ ...source, group: '' });
    const owner = [...this.view.entries(this.reader.cluster)].find(
      ({ object }) => object.kustomization && !object.remote && object.inventory?.includes(id),
    );
    const build = owner && (await this.build(owner.object));
    const same = build?.manifests.filter(({ kind, name }) => kind === source.kind && source.name === name) ?? [];
    return same.length > 0 ? same.flatMap(({ keys }) => keys) : undefined;
  }
}
