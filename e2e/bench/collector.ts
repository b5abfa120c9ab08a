import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Clusters } from '../../lib/fleet/collector/clusters';
import { startCollectors } from '../../lib/fleet/collector/start';
import { Fleet } from '../../lib/fleet/fleet';
import { resourcePath } from '../../lib/kube/paths';
import { tool } from '../lab/binaries';
import type { Lab } from '../lab/lab';
import { until } from '../lab/until';

export interface CollectorMeasurement {
  objects: number;
  /** Medians. From reading the kubeconfig until every object is assessed. */
  firstSyncMs: number;
  /** `kubectl get --raw` of each list that has objects: the clusters at once, each one's lists in turn. */
  kubectlMs: number;
  timesKubectl: number;
  /** Collectors and fleet alone, without sweeps or history. */
  idlePercentOfCore: number;
}

const ROUNDS = 3;
/** Two rounds of watches, after the garbage of the first lists has been collected. */
const SETTLE_MS = 20_000;
const IDLE_MS = 32_000;

const median = (values: number[]): number => Math.round(values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0);

async function sync({ kubeconfig }: Lab) {
  const startedAt = performance.now();
  const fleet = new Fleet(console);
  const clusters = startCollectors({ kubeconfig: [kubeconfig] }, fleet);
  let endedAt = 0;
  fleet.subscribe(() => {
    if (fleet.view.clusters().every(({ state }) => state === 'connected')) endedAt ||= performance.now();
  });
  await until(() => endedAt, 'the first sync');
  return { fleet, clusters, ms: endedAt - startedAt, stop: () => clusters.stop().then(() => fleet.stop()) };
}

async function timeKubectl({ kubeconfig }: Lab, clusters: Clusters, kinds: Set<string>): Promise<number> {
  const kubectl = await tool('kubectl');
  const startedAt = performance.now();
  await Promise.all(
    clusters.names().map(async (name) => {
      for (const resource of [...kinds].flatMap((kind) => clusters.resourceOf(name, kind) ?? [])) {
        const args = ['--kubeconfig', kubeconfig, '--context', name, 'get', '--raw', resourcePath(resource)];
        const [code] = await once(spawn(kubectl, args, { stdio: 'ignore' }), 'close');
        if (code !== 0) throw new Error(`kubectl ended with code ${code}.`);
      }
    }),
  );
  return performance.now() - startedAt;
}

/** Takes a filled lab, such as `startLab({objects: 10_000})`. Syncs and kubectl take turns, to meet the same load. */
export async function benchCollector(lab: Lab): Promise<CollectorMeasurement> {
  const idle = await sync(lab);
  const kinds = [...idle.fleet.view.entries()].map(({ resource }) => resource.kind);
  await sleep(SETTLE_MS);
  const before = process.cpuUsage();
  await sleep(IDLE_MS);
  const { user, system } = process.cpuUsage(before);
  await idle.stop();

  const [syncs, raws]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    raws.push(await timeKubectl(lab, idle.clusters, new Set(kinds)));
    const { ms, stop } = await sync(lab);
    syncs.push(ms);
    await stop();
  }
  const [firstSyncMs, kubectlMs] = [median(syncs), median(raws)];
  return {
    objects: kinds.length,
    firstSyncMs,
    kubectlMs,
    timesKubectl: Math.round((firstSyncMs / kubectlMs) * 100) / 100,
    idlePercentOfCore: Math.round((user + system) / IDLE_MS) / 10,
  };
}
