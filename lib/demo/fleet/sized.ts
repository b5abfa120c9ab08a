/** A fleet of any size, for benchmarks: teams of ten Flux objects, and a steady rate of status changes. */
import { setInterval } from 'node:timers/promises';
import { DAY, HOUR } from '../../formats/time';
import { installFlux } from '../controllers/install';
import {
  configMap,
  dependsOn,
  gitRepository,
  helmRelease,
  helmRepository,
  kustomization,
  namespace,
} from '../world/manifests';
import type { Monorepo } from '../world/monorepo';
import { commitChore } from './past';
import type { Random } from './random';
import { poll, type Stage, type Step, settle } from './stage';

const BOOTSTRAP = [
  gitRepository('infra', { interval: '5m' }),
  helmRepository('charts'),
  kustomization('infra', { path: './fleet/flux-system' }),
];

export const MIN_OBJECTS_PER_CLUSTER = BOOTSTRAP.length + 1;

const RELEASES = ['api', 'web', 'worker'];
/** Four Kustomizations, and a HelmChart for each release. */
const TEAM_SIZE = 4 + 2 * RELEASES.length;
const FAILURE = {
  reason: 'BuildFailed',
  message: 'kustomize build failed: accumulating resources: missing.yaml: no such file or directory',
};
const HEAL_MS = 20_000;

function addFolder(repo: Monorepo, name: string, home: string, after?: string): string {
  const folder = `fleet/teams/${name}`;
  repo.put(`${folder}/settings.yaml`, configMap(`${home}/${name}`, { owner: home }));
  repo.put(
    `fleet/flux-system/${name}.yaml`,
    kustomization(name, { path: `./${folder}`, ...(after && dependsOn(after)) }),
  );
  return folder;
}

function writeTeams(repo: Monorepo, objects: number): void {
  repo.put('fleet/flux-system/sync.yaml', ...BOOTSTRAP);
  const teams = Math.floor((objects - BOOTSTRAP.length) / TEAM_SIZE);
  for (let index = 0; index < teams; index++) {
    const team = `team-${String(index + 1).padStart(4, '0')}`;
    repo.put(`${addFolder(repo, `${team}-base`, team)}/namespace.yaml`, namespace(team));
    const releases = RELEASES.map((name) => helmRelease(`${team}/${name}`, { version: `1.${index % 7}.0` }));
    repo.put(`${addFolder(repo, `${team}-apps`, team, `${team}-base`)}/releases.yaml`, ...releases);
    addFolder(repo, `${team}-jobs`, team, `${team}-apps`);
    addFolder(repo, `${team}-alerts`, team, `${team}-base`);
  }
  for (let index = BOOTSTRAP.length + teams * TEAM_SIZE; index < objects; index++)
    addFolder(repo, `extra-${index}`, 'default');
}

/** The past of a cluster with exactly this many Flux objects. */
export const sizedPast = (objects: number): Step[] => [
  [
    2 * DAY,
    async (stage) => {
      stage.world.registry.defaultRender = ({ namespace: home, name }) => [configMap(`${home}/${name}`)];
      writeTeams(stage.repo, objects);
      stage.repo.commit('Describe the fleet');
      for (const { context } of stage.standIns) {
        await installFlux(context);
        for (const object of BOOTSTRAP) await context.cluster.apply(object, { manager: 'kustomize-controller' });
      }
      await settle(stage);
    },
  ],
  [DAY, ({ repo }) => commitChore(repo, 0)],
  [HOUR, (stage) => poll(stage)],
];

/**
 * Runs Kustomizations that nothing depends on, at random. Each run is two changes of status: in progress, then the
 * verdict. One run in two hundred fails, and heals later. Runs until the signal aborts, and then rejects.
 */
export async function churn(
  { standIns, world }: Stage,
  changesPerSecond: number,
  random: Random,
  signal: AbortSignal,
): Promise<void> {
  const leaves = standIns.flatMap((standIn) => {
    const all = standIn.all().filter(({ kind }) => kind === 'Kustomization');
    const needed = new Set(all.flatMap(({ spec }) => spec.dependsOn?.map(({ name }) => name) ?? []));
    return all
      .filter(({ metadata }) => metadata.name !== 'infra' && !needed.has(metadata.name))
      .map(({ kind, metadata: { namespace: home, name } }) => ({
        standIn,
        ref: { cluster: standIn.context.cluster.name, kind, namespace: home, name },
      }));
  });
  const broken: { leaf: (typeof leaves)[number]; healAt: number }[] = [];
  let due = 0;
  let last = performance.now();
  for await (const _ of setInterval(10, null, { signal })) {
    const now = performance.now();
    due += (Math.min(now - last, 1000) / 1000) * (changesPerSecond / 2);
    last = now;
    for (; due >= 1; due--) {
      const healed = broken[0] && broken[0].healAt < now ? broken.shift()?.leaf : undefined;
      const leaf = healed ?? random.pick(leaves);
      if (!leaf) continue;
      if (healed) world.fix(leaf.ref);
      else if (random.next() < 0.005) {
        world.fail(leaf.ref, FAILURE);
        broken.push({ leaf, healAt: now + HEAL_MS });
      }
      leaf.standIn.wake(leaf.ref);
    }
  }
}
