import { installFlux } from '../../../lib/demo/controllers/install';
import { StandIn } from '../../../lib/demo/controllers/stand-in';
import { deployment } from '../../../lib/demo/world/manifests';
import { LocalRepository } from '../../../lib/demo/world/repository';
import { World } from '../../../lib/demo/world/world';
import { parseManifests } from '../../lab/flux-cluster';
import type { Case } from './case';
import { CaseCluster } from './case-cluster';
import type { Live } from './environment';
import { startInMemory } from './in-memory';
import { image, MISSING_IMAGE, object } from './manifests';
import { Recorder } from './recorder';

const TIMING = { dependencyMs: 50, workMs: 5, healthMs: 100, retryMs: null, intervals: true };

/** A case's clusters with the stand-in for Flux, to which a folder builds the manifests that are in it. */
export async function startStandInEnvironment(which: Case) {
  const { clusters: apis, url, place, stop } = await startInMemory(which);
  const { repo, namespace } = place;
  const world = new World();
  const build = (sha: string, folder: string) => {
    const files = repo
      .git(['ls-tree', '--name-only', sha, `${folder}/`])
      .split('\n')
      .filter(Boolean);
    return files.length === 0 ? null : files.flatMap((file) => parseManifests(repo.git(['show', `${sha}:${file}`])));
  };
  world.serve(url, Object.assign(new LocalRepository(repo.dir), { build }));
  world.breakImage(MISSING_IMAGE);

  const standIns = apis.map((cluster) => new StandIn({ cluster, world, timing: TIMING }));
  for (const standIn of standIns) {
    await installFlux(standIn.context);
    await standIn.context.cluster.apply(object('Namespace', namespace), { manager: 'suite' });
    await standIn.start();
  }
  const clusters = apis.map((api) => new CaseCluster(api, namespace));
  const live: Live = {
    folly: clusters[0],
    offsite: clusters[1],
    clusters,
    git: { url, credentials: {} },
    chartsUrl: `http://charts.example.com/${namespace}`,
    async publishChart(version, tag = '3.9') {
      const imageOf = ({ repository, tag: chosen = tag } = {}) =>
        repository ? `${repository}:${chosen}` : image(chosen);
      world.registry.publishChart('web', version, {
        render: ({ name, values }) => [deployment(`${namespace}/${name}`, imageOf(values.image))],
      });
    },
  };
  const watched = apis.map((api) => ({ api, version: async () => api.store.version }));
  const recorder = new Recorder(watched, live, async () => {});
  await recorder.start();
  const { onCluster, push, act, check } = recorder;
  return {
    environment: { ...place, onCluster, push, act, check },
    lines: () => recorder.lines(),
    async stop() {
      await Promise.all(standIns.map((standIn) => standIn.stop()));
      await stop();
    },
  };
}
