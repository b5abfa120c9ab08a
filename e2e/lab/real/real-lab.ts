import { record } from '../../../lib/formats/json';
import { type ControlPlane, startControlPlane } from '../control-plane';
import { installCrds } from '../crds';
import { HttpCluster } from '../http-cluster';
import { until } from '../until';
import { ControllerRunner } from './controller-runner';
import { findControllers } from './controllers';
import { installManifests, isCrd } from './install';
import { startKubelet } from './kubelet';

export interface RealLabOptions {
  clusters?: string[];
  /** The folder that holds Flux's controllers. */
  controllers?: string;
}

export interface RealLab {
  plane: ControlPlane;
  clusters: HttpCluster[];
  stop(): Promise<void>;
}

/** Real API servers with Flux's real controllers, installed as `flux install` does. Resolves once those are ready. */
export async function startRealLab(options: RealLabOptions = {}): Promise<RealLab> {
  const controllers = findControllers(options.controllers);
  const manifests = await installManifests(controllers);
  const plane = await startControlPlane({ clusters: options.clusters, crds: false, controllerManager: 'workloads' });
  const clusters: HttpCluster[] = [];
  const stops: (() => void | Promise<void>)[] = [];
  let stopped = false;
  const stop = async (): Promise<void> => {
    stopped = true;
    for (const each of stops.splice(0).reverse()) await each();
    await plane.stop();
  };

  const installs = plane.clusters.map(async (server) => {
    const cluster = new HttpCluster(server);
    const runner = new ControllerRunner(server, controllers, plane.dir);
    clusters.push(cluster);
    stops.push(
      () => cluster.close(),
      () => runner.stopAll(),
    );
    await installCrds(server.request, manifests.filter(isCrd));
    for (const object of manifests.filter((each) => !isCrd(each))) await cluster.apply(object, { manager: 'flux' });
    let failure: unknown;
    stops.push(
      await startKubelet(cluster, runner, (error) => {
        failure ??= error;
        if (!stopped) console.error(`${cluster.name}:`, error);
      }),
    );
    const ready = async (): Promise<boolean> => {
      if (failure) throw failure;
      const deployments = await cluster.list({ apiVersion: 'apps/v1', kind: 'Deployment' }, 'flux-system');
      return deployments.every(({ status }) => record(status).availableReplicas);
    };
    await until(ready, `Flux's controllers on ${cluster.name}`, 180_000);
  });
  try {
    await Promise.all(installs);
    return { plane, clusters, stop };
  } catch (error) {
    await Promise.allSettled(installs);
    await stop();
    throw error;
  }
}
