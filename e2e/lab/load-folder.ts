import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import type { KubeObject } from '../../lib/demo/cluster';
import type { World } from '../../lib/demo/world/world';
import { messageOf } from '../../lib/errors/user-error';
import { type FluxCluster, parseManifests } from './flux-cluster';

const OWNER = 'kustomize.toolkit.fluxcd.io';

function ownerOf({ metadata: { labels = {} } }: KubeObject): string | null {
  return labels[`${OWNER}/name`] ? `${labels[`${OWNER}/namespace`]}/${labels[`${OWNER}/name`]}` : null;
}

/** An object that carries a Kustomization's labels becomes part of what that Kustomization builds. */
async function load(cluster: FluxCluster, world: World, objects: KubeObject[]): Promise<void> {
  for (const { kind, metadata } of objects) {
    const { namespace, name } = metadata;
    const built = kind === 'Kustomization' ? objects.filter((each) => ownerOf(each) === `${namespace}/${name}`) : [];
    if (built.length > 0) world.build({ cluster: cluster.name, kind, namespace, name }, built);
  }
  const rank = ({ kind }: KubeObject): number => ['HelmRelease', 'Kustomization'].indexOf(kind);
  await cluster.apply(
    objects.toSorted((a, b) => rank(a) - rank(b)),
    'kustomize-controller',
  );
}

/** `<cluster>.yaml` goes to that cluster, and any other YAML file to all of them. */
export async function loadFolder(
  folder: string,
  clusters: FluxCluster[],
  world: World,
  absent: string[] = [],
): Promise<void> {
  const names = (await readdir(folder)).filter((name) => /\.ya?ml$/.test(name)).sort();
  if (names.length === 0) throw new Error(`${folder} holds no YAML file.`);
  const files = await Promise.all(
    names.map(async (name) => {
      const content = await readFile(path.join(folder, name), 'utf8');
      try {
        return { stem: path.parse(name).name, objects: parseManifests(content) };
      } catch (error) {
        throw new Error(`${path.join(folder, name)}: ${messageOf(error).split('\n')[0]}`);
      }
    }),
  );
  const clusterNames = [...clusters.map(({ name }) => name), ...absent];
  await Promise.all(
    clusters.map((cluster) => {
      const own = files.filter(({ stem }) => stem === cluster.name || !clusterNames.includes(stem));
      return load(
        cluster,
        world,
        own.flatMap(({ objects }) => objects),
      );
    }),
  );
}
