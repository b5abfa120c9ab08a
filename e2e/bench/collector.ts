import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Clusters } from '../../lib/fleet/collector/clusters';
import { startCollectors } from '../../lib/fleet/collector/start-collectors';
import { Fleet } from '../../lib/fleet/fleet';
import { resourcePath } from '../../lib/kube/paths';
import { tool } from '../lab/binaries';
import type { Lab } from '../lab/lab';
import { until } from '../lab/until';
import { atMost, type Row } from './report';
import { median } from './timing';

const ROUNDS = 5;

/** From reading the kubeconfig until every object is assessed. */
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

/** `kubectl get --raw` of each list that has objects: the clusters at once, each one's lists in turn. */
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

/** Syncs and kubectl take turns, to meet the same load. */
export async function benchSync(lab: Lab): Promise<Row[]> {
  const first = await sync(lab);
  const kinds = new Set([...first.fleet.view.entries()].map(({ resource }) => resource.kind));
  await first.stop();

  const [syncs, raws]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    raws.push(await timeKubectl(lab, first.clusters, kinds));
    const { ms, stop } = await sync(lab);
    syncs.push(ms);
    await stop();
  }
  return [
    ['kubectl get --raw of the same lists', median(raws), 'ms'],
    ['first sync of the Flux kinds', median(syncs), 'ms', atMost(2 * median(raws))],
  ];
}
