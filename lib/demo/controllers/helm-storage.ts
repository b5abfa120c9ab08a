/** Helm's record of a release: one Secret for each version. */
import { gunzipSync, gzipSync } from 'node:zlib';
import { parseAllDocuments, stringify } from 'yaml';
import { type JsonObject, record } from '../../formats/json';
import { type Cluster, type KubeObject, type ObjectRef, refOf, sha256 } from '../cluster';
import type { FluxObject, ReleaseSnapshot } from './flux-api';

export interface Release {
  snapshot: ReleaseSnapshot;
  values: JsonObject;
  objects: KubeObject[];
  description: string;
}

export function releaseNameOf({ metadata, spec }: FluxObject): string {
  const name = spec.releaseName ?? (spec.targetNamespace ? `${spec.targetNamespace}-${metadata.name}` : metadata.name);
  return name.length > 53 ? `${name.slice(0, 40)}-${sha256(name).slice(0, 12)}` : name;
}

interface Stored {
  info: { status: string; description: string };
  config: JsonObject;
  manifest: string;
}

const encode = (stored: unknown): string =>
  Buffer.from(gzipSync(JSON.stringify(stored)).toString('base64')).toString('base64');

const decode = (secret: KubeObject): Stored =>
  JSON.parse(
    gunzipSync(Buffer.from(Buffer.from(String(record(secret.data).release), 'base64').toString(), 'base64')).toString(),
  );

export class HelmStorage {
  constructor(
    private readonly cluster: Cluster,
    private readonly namespace: string,
    private readonly name: string,
  ) {}

  private ref(version: number): ObjectRef {
    const name = `sh.helm.release.v1.${this.name}.v${version}`;
    return { apiVersion: 'v1', kind: 'Secret', namespace: this.namespace, name };
  }

  async write({ snapshot, values, objects, description }: Release): Promise<void> {
    const { name, namespace, version, status, chartName, chartVersion, appVersion } = snapshot;
    const manifest = objects
      .map(
        (each) =>
          `---\n# Source: ${chartName}/templates/${each.kind.toLowerCase()}.yaml\n${stringify(each, { aliasDuplicateObjects: false })}`,
      )
      .join('');
    const release = encode({
      name,
      namespace,
      version,
      info: {
        first_deployed: snapshot.firstDeployed,
        last_deployed: snapshot.lastDeployed,
        deleted: '',
        description,
        status,
      },
      chart: {
        metadata: { apiVersion: 'v2', name: chartName, version: chartVersion, appVersion },
        templates: [],
        values: {},
      },
      config: values,
      manifest,
    });
    const labels = { name, owner: 'helm', status, version: String(version) };
    const metadata = { namespace: this.namespace, name: this.ref(version).name, labels };
    await this.cluster.apply(
      { apiVersion: 'v1', kind: 'Secret', metadata, type: 'helm.sh/release.v1', data: { release } },
      { manager: 'helm-controller' },
    );
  }

  async read(version: number): Promise<Pick<Release, 'values' | 'objects'> | null> {
    const secret = await this.cluster.get(this.ref(version));
    if (!secret) return null;
    const { config, manifest } = decode(secret);
    return { values: config, objects: parseAllDocuments(manifest).map((document) => document.toJS()) };
  }

  async has(version: number): Promise<boolean> {
    return (await this.cluster.get(this.ref(version))) !== null;
  }

  async supersede(version: number): Promise<void> {
    const secret = await this.cluster.get(this.ref(version));
    if (!secret) return;
    const stored = decode(secret);
    const release = encode({ ...stored, info: { ...stored.info, status: 'superseded' } });
    const patch = { metadata: { labels: { status: 'superseded' } }, data: { release } };
    await this.cluster.patch(refOf(secret), patch, { manager: 'helm-controller' });
  }

  async remove(version: number): Promise<void> {
    if (version > 0) await this.cluster.delete(this.ref(version));
  }
}
