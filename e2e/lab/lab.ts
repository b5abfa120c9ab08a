import path from 'node:path';
import type { Timing } from '../../lib/demo/controllers/context';
import { installFlux } from '../../lib/demo/controllers/install';
import { PAST } from '../../lib/demo/fleet/past';
import { SCENARIOS, type ScenarioName } from '../../lib/demo/fleet/scenarios';
import { Clock, play } from '../../lib/demo/fleet/stage';
import { INFRA_URL } from '../../lib/demo/world/manifests';
import { Monorepo } from '../../lib/demo/world/monorepo';
import { World } from '../../lib/demo/world/world';
import { type ControlPlane, type ControlPlaneOptions, startControlPlane } from './control-plane';
import { FluxCluster } from './flux-cluster';
import { loadFolder } from './load-folder';
import { seedSizedFleet } from './sized-fleet';
import { starterFleet } from './starter-fleet';

export interface LabOptions extends ControlPlaneOptions {
  /** Whether to begin with the starter fleet. It is the default unless something else fills the clusters. */
  starter?: boolean;
  /** A folder of manifests to load. */
  folder?: string;
  /** Plays the demo's folly and offsite up to this scenario's present. Needs `controllerManager`. */
  scenario?: Exclude<ScenarioName, 'dns-gone'>;
  /** Fills the clusters with this many Flux objects in all, already reconciled, and leaves the stand-in stopped. */
  objects?: number;
  /** The path of a real repository with a branch `main` to serve as `INFRA_URL`, or such paths by URL. */
  git?: string | Record<string, string>;
  timing?: Partial<Timing>;
  /** More flags to show on kustomize-controller and helm-controller. */
  controllerArgs?: string[];
  /** False leaves the stand-in stopped, for tests that write statuses themselves. */
  standIn?: boolean;
  events?: boolean;
}

export interface Lab {
  kubeconfig: string;
  /** A scratch folder, removed by `stop`. */
  dir: string;
  plane: ControlPlane;
  world: World;
  /** Values for `--git`, for the real repositories that it serves. */
  git: string[];
  /** The controllers' clock. Set `ago` to have them write times in the past. */
  clock: Clock;
  /** May be changed while the lab runs. */
  timing: Timing;
  clusters: FluxCluster[];
  cluster(name: string): FluxCluster;
  load(folder: string): Promise<void>;
  /** Resolves when the controllers of every cluster have done all that they can. */
  quiet(): Promise<void>;
  stop(): Promise<void>;
}

const DEFAULT_CLUSTERS = ['folly', 'offsite'];
const TIMING: Timing = { dependencyMs: 150, workMs: 30, healthMs: 1000, retryMs: null, intervals: true };

async function playScenario(lab: Lab, scenario: ScenarioName): Promise<void> {
  const { world, clock, timing } = lab;
  const place = path.join(lab.dir, 'infra.git');
  const repo = new Monorepo(place, clock.now);
  world.serve(INFRA_URL, repo);
  lab.git.push(`${INFRA_URL}=${place}`);
  const present = { ...timing };
  Object.assign(timing, { dependencyMs: 30, workMs: 0, intervals: false });
  const standIns = lab.clusters.map(({ standIn }) => standIn);
  await play({ world, repo, clock, timing, standIns }, [...PAST, ...SCENARIOS[scenario]]);
  Object.assign(timing, present);
}

/** Real API servers with stand-ins for Flux's controllers. Resolves once what it began with has been reconciled. */
export async function startLab(options: LabOptions = {}): Promise<Lab> {
  const { git = {}, folder, scenario, objects, events = true } = options;
  const { starter = !folder && !scenario && !objects, standIn = !objects } = options;
  const world = new World();
  const clock = new Clock();
  const { now } = clock;
  const repositories = Object.entries(typeof git === 'string' ? { [INFRA_URL]: git } : git);
  for (const [url, place] of repositories) world.serve(url, place);
  const timing = { ...TIMING, ...options.timing };
  const plane = await startControlPlane(options);
  const { kubeconfig, dir } = plane;
  const clusters = plane.clusters.map(
    (server) => new FluxCluster(server, { kubeconfig, dir, world, timing, events, now }),
  );

  const lab: Lab = {
    kubeconfig,
    dir,
    plane,
    world,
    git: repositories.map(([url, place]) => `${url}=${place}`),
    clock,
    timing,
    clusters,
    cluster(name) {
      const found = clusters.find((cluster) => cluster.name === name);
      if (!found) throw new Error(`The lab has no cluster "${name}".`);
      return found;
    },
    async load(from) {
      await loadFolder(from, clusters, world, DEFAULT_CLUSTERS);
      await lab.quiet();
    },
    async quiet() {
      await Promise.all(clusters.map((cluster) => cluster.standIn.quiet()));
    },
    async stop() {
      const stopping = clusters.map((cluster) => cluster.standIn.stop());
      await plane.stop();
      await Promise.all(stopping);
      for (const { api } of clusters) api.close();
    },
  };

  try {
    await Promise.all(
      clusters.map(async (cluster) => {
        if (options.crds === false) return;
        await installFlux(cluster.standIn.context, { args: options.controllerArgs });
        if (standIn) await cluster.standIn.start();
        if (starter) await cluster.apply(starterFleet(world, cluster.name));
      }),
    );
    if (objects) await seedSizedFleet(clusters, plane, Math.floor(objects / clusters.length));
    if (scenario) await playScenario(lab, scenario);
    await (folder ? lab.load(folder) : lab.quiet());
    return lab;
  } catch (error) {
    await lab.stop();
    throw error;
  }
}
