import type { Timing } from '../../lib/demo/controllers/context';
import { installFlux } from '../../lib/demo/controllers/install';
import { INFRA_URL } from '../../lib/demo/world/manifests';
import { World } from '../../lib/demo/world/world';
import { type ControlPlane, type ControlPlaneOptions, startControlPlane } from './control-plane';
import { FluxCluster } from './flux-cluster';
import { loadFolder } from './load-folder';
import { starterFleet } from './starter-fleet';

export interface LabOptions extends ControlPlaneOptions {
  /** Whether to begin with the starter fleet. It is the default unless there is a folder. */
  starter?: boolean;
  /** A folder of manifests to load. */
  folder?: string;
  /** The path of a real repository with a branch `main` to serve as `INFRA_URL`, or such paths by URL. */
  git?: string | Record<string, string>;
  timing?: Partial<Timing>;
  /** More flags to show on kustomize-controller and helm-controller. */
  controllerArgs?: string[];
  /** False leaves the stand-in stopped, for tests that write statuses themselves. */
  standIn?: boolean;
  events?: boolean;
  /** The controllers' clock. */
  now?: () => number;
}

export interface Lab {
  kubeconfig: string;
  /** A scratch folder, removed by `stop`. */
  dir: string;
  plane: ControlPlane;
  world: World;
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

/** Real API servers with stand-ins for Flux's controllers. Resolves once what it began with has been reconciled. */
export async function startLab(options: LabOptions = {}): Promise<Lab> {
  const { git = {}, folder, starter = !folder, events = true, now = Date.now } = options;
  const world = new World();
  for (const [url, path] of Object.entries(typeof git === 'string' ? { [INFRA_URL]: git } : git))
    world.serve(url, path);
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
      await Promise.all(clusters.map(({ standIn }) => standIn.quiet()));
    },
    async stop() {
      const stopping = clusters.map(({ standIn }) => standIn.stop());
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
        if (options.standIn !== false) await cluster.standIn.start();
        if (starter) await cluster.apply(starterFleet(world, cluster.name));
      }),
    );
    await (folder ? lab.load(folder) : lab.quiet());
    return lab;
  } catch (error) {
    await lab.stop();
    throw error;
  }
}
