/** Follows a Kustomization's build as far as its variables go. What it cannot follow, such as a remote base, it leaves out. */
import { posix } from 'node:path';
import { type JsonObject, record, records, text, texts } from '../../formats/json';
import { isWithin, joinPath, KUSTOMIZATION_FILES } from '../lag/build-inputs';
import { applyPatch } from './apply-patch';
import { documentsIn, type Manifest, manifestsIn, OPT_OUT, optsOut, usesIn } from './manifest';

/** One commit's files. Paths have no leading slash. */
export interface Files {
  paths: ReadonlySet<string>;
  /** Empty for a file that is not there. */
  read(path: string): Promise<string>;
}

/** A base may be included many times over, and a loop of them without end. */
const MAX_FOLDERS = 2000;
const SPEC = 'its own spec';

class Build {
  private folders = 0;

  constructor(private readonly files: Files) {}

  /** Without a kustomization file, Flux takes every YAML file and every folder that has one. */
  async root(folder: string): Promise<Manifest[]> {
    if (this.fileOf(folder)) return this.resource(folder);
    const below = [...this.files.paths].filter((path) => isWithin(path, folder));
    const bases = below.filter((path) => KUSTOMIZATION_FILES.includes(posix.basename(path))).map(posix.dirname);
    const entries = [...bases, ...below.filter((path) => /\.ya?ml$/.test(path))];
    const outermost = entries.filter((path) => !bases.some((base) => base !== path && isWithin(path, base)));
    return (await Promise.all(outermost.map((path) => this.resource(path)))).flat();
  }

  /** Adds a folder's resources to these, and transforms them all, as a component does. */
  async folder(folder: string, manifests: Manifest[]): Promise<Manifest[]> {
    const file = this.fileOf(folder);
    if (!file || ++this.folders > MAX_FOLDERS) return manifests;
    const [kustomization = {}] = records(documentsIn(await this.files.read(file)));
    const entries = [...texts(kustomization.resources), ...texts(kustomization.bases)];
    const resources = await Promise.all(entries.map((entry) => this.resource(joinPath(folder, entry))));
    const all = [...manifests, ...resources.flat()];
    await this.generate(folder, file, kustomization, all);
    return this.transform(folder, file, kustomization, all);
  }

  /** The fields that a kustomization file and a Kustomization's spec have in common, and those of the first alone. */
  async transform(folder: string, file: string, fields: JsonObject, given: Manifest[]): Promise<Manifest[]> {
    let manifests = given;
    for (const component of texts(fields.components))
      manifests = await this.folder(joinPath(folder, component), manifests);
    const merges = texts(fields.patchesStrategicMerge).map((each) =>
      each.includes('\n') ? { patch: each } : { path: each },
    );
    for (const { path, patch, target } of records([merges, fields.patches, fields.patchesJson6902].flat())) {
      const own = text(path) && joinPath(folder, path as string);
      applyPatch(manifests, own ? await this.files.read(own) : (text(patch) ?? ''), target, own || file);
    }
    const plugins = await Promise.all(
      texts(fields.transformers).map((each) => this.files.read(joinPath(folder, each))),
    );
    const { namespace, namePrefix, nameSuffix, commonAnnotations, commonLabels, labels, images } = fields;
    const everywhere = { namespace, namePrefix, nameSuffix, commonAnnotations, commonLabels, labels };
    const allOptOut = JSON.stringify([everywhere, fields.transformers, plugins]).includes(OPT_OUT);
    const added = usesIn({ ...everywhere, images }, file);
    const replaced = (path: string): boolean =>
      (Boolean(images) && path.endsWith('/image')) ||
      (Boolean(namespace ?? fields.targetNamespace) && /^(?:\/metadata)?\/namespace$/.test(path));
    for (const manifest of manifests) {
      manifest.optsOut ||= allOptOut;
      manifest.uses = [...manifest.uses.filter(({ path }) => !replaced(path)), ...added];
    }
    return manifests;
  }

  private fileOf(folder: string): string | undefined {
    return KUSTOMIZATION_FILES.map((name) => joinPath(folder, name)).find((path) => this.files.paths.has(path));
  }

  private async resource(path: string): Promise<Manifest[]> {
    return this.files.paths.has(path) ? manifestsIn(await this.files.read(path), path) : this.folder(path, []);
  }

  private async generate(folder: string, file: string, fields: JsonObject, manifests: Manifest[]): Promise<void> {
    const generators = [
      ...records(fields.configMapGenerator).map((generator) => ({ kind: 'ConfigMap', generator })),
      ...records(fields.secretGenerator).map((generator) => ({ kind: 'Secret', generator })),
    ];
    const made = generators.map(async ({ kind, generator }) => {
      const data = await this.dataOf(folder, file, generator);
      const manifest: Manifest = {
        kind,
        name: text(generator.name) ?? '',
        optsOut: [generator.options, fields.generatorOptions].some((options) => optsOut(record(options))),
        // A generated Secret's values are in base64 by the time that Flux substitutes.
        uses: kind === 'Secret' ? [] : data.flatMap(({ key, value, file }) => usesIn(value, file, `/data/${key}`)),
        keys: data.map(({ key }) => key),
      };
      return { manifest, behavior: generator.behavior };
    });
    for (const { manifest, behavior } of await Promise.all(made)) {
      const overrides = behavior === 'merge' || behavior === 'replace';
      const base = overrides && manifests.find(({ kind, name }) => kind === manifest.kind && name === manifest.name);
      if (!base) manifests.push(manifest);
      else {
        const stays = (key: string): boolean => behavior === 'merge' && !manifest.keys.includes(key);
        base.uses = [...base.uses.filter(({ path }) => stays(path.slice('/data/'.length))), ...manifest.uses];
        base.keys = [...base.keys.filter(stays), ...manifest.keys];
        base.optsOut ||= manifest.optsOut;
      }
    }
  }

  private async dataOf(folder: string, file: string, generator: JsonObject) {
    const pairs = (lines: string[], file: string) =>
      lines.flatMap((line) => {
        const [, key, value = ''] = /^\s*([\w.-]+)(?:=(.*))?$/s.exec(line) ?? [];
        return key ? { key, value, file } : [];
      });
    const files = texts(generator.files).map(async (entry) => {
      const [key = '', source = key] = entry.split('=');
      const file = joinPath(folder, source);
      return [{ key: posix.basename(key), value: await this.files.read(file), file }];
    });
    const envs = texts([generator.envs, generator.env].flat())
      .map((entry) => joinPath(folder, entry))
      .map(async (file) => pairs((await this.files.read(file)).split(/\r?\n/), file));
    return [...pairs(texts(generator.literals), file), ...(await Promise.all([...files, ...envs])).flat()];
  }
}

/** What a Kustomization with this spec builds from these files. */
export async function buildManifests(files: Files, spec: JsonObject): Promise<Manifest[]> {
  const build = new Build(files);
  const folder = joinPath('', text(spec.path) ?? '');
  return build.transform(folder, SPEC, spec, await build.root(folder));
}
