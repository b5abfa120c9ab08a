import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import pLimit from 'p-limit';
import { Holdings } from '../../lib/fleet/sweep/holdings';
import { sweep } from '../../lib/fleet/sweep/sweep';
import { connect } from '../../lib/kube/connect';
import { loadContexts } from '../../lib/kube/context-sources';
import { discover } from '../../lib/kube/discovery';
import { tool } from '../lab/binaries';
import { type ControlPlane, startControlPlane } from '../lab/control-plane';

export interface SweepMeasurement {
  configMaps: number;
  /** Medians. Each sweep has new connections and runs its own discovery, as each kubectl does. */
  sweepMs: number;
  kubectlMs: number;
  timesFaster: number;
  /** Headway's own processor time for one sweep. */
  sweepCpuMs: number;
  kinds: number;
  objectsSeen: number;
  objectsKept: number;
}

const KUBECTL_LOOP = 'kubectl api-resources --verbs=list -o name | xargs -n1 kubectl get -A';
const NAMESPACES = 50;
const SWEEPS = 5;
const LOOPS = 3;

const median = (values: number[]): number => Math.round(values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0);

async function timeKubectl({ kubeconfig, dir }: ControlPlane): Promise<number> {
  const PATH = `${path.dirname(await tool('kubectl'))}${path.delimiter}${process.env.PATH}`;
  const startedAt = performance.now();
  const loop = spawn('sh', ['-c', KUBECTL_LOOP], {
    env: { ...process.env, PATH, HOME: dir, KUBECONFIG: kubeconfig },
    stdio: 'ignore',
  });
  const [code] = await once(loop, 'close');
  if (code !== 0) throw new Error(`The kubectl loop ended with code ${code}.`);
  return performance.now() - startedAt;
}

async function timeSweep({ kubeconfig }: ControlPlane) {
  const [context] = loadContexts({ kubeconfig: [kubeconfig] });
  if (!context) throw new Error('The lab has no context.');
  const { client, close } = connect(context);
  const holdings = new Holdings(() => {});
  const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()];
  const reading = { cluster: context.name, client, holdings, signal: new AbortController().signal };
  const result = await sweep(reading, await discover(client), []).finally(close);
  const { user, system } = process.cpuUsage(cpuBefore);
  const ms = performance.now() - startedAt;
  if (result.notChecked.length > 0) throw new Error(`The sweep skipped kinds: ${JSON.stringify(result.notChecked)}`);
  return { ...result, ms, cpuMs: (user + system) / 1000, kept: holdings.deleting.size };
}

/** Sweeps and loops take turns, so that both meet the same load. */
async function measure(plane: ControlPlane, configMaps: number): Promise<SweepMeasurement> {
  const sweeps = [];
  const loops = [];
  for (let round = 0; round < SWEEPS; round++) {
    if (round < LOOPS) loops.push(await timeKubectl(plane));
    sweeps.push(await timeSweep(plane));
  }
  const { kinds = 0, objects = 0, kept = 0 } = sweeps.at(-1) ?? {};
  if (objects < configMaps || kept !== 1) throw new Error(`The sweep saw ${objects} objects and kept ${kept}.`);
  const [sweepMs, kubectlMs] = [median(sweeps.map(({ ms }) => ms)), median(loops)];
  const timesFaster = Math.round((kubectlMs / sweepMs) * 10) / 10;
  return {
    configMaps,
    sweepMs,
    kubectlMs,
    timesFaster,
    sweepCpuMs: median(sweeps.map(({ cpuMs }) => cpuMs)),
    kinds,
    objectsSeen: objects,
    objectsKept: kept,
  };
}

/** The sweep beside the kubectl loop on one real API server: empty, then with many ConfigMaps. One object is stuck. */
export async function benchSweep({ configMaps = 50_000 } = {}): Promise<SweepMeasurement[]> {
  const plane = await startControlPlane({ clusters: ['folly'] });
  try {
    const { request } = plane.cluster('folly');
    const inNamespace = (name: string): string => `/api/v1/namespaces/${name}/configmaps`;
    await request('POST', '/api/v1/namespaces', { metadata: { name: 'zz' } });
    await request('POST', inNamespace('zz'), { metadata: { name: 'stuck', finalizers: ['example.com/hold'] } });
    await request('DELETE', `${inNamespace('zz')}/stuck`);
    const empty = await measure(plane, 0);

    for (let n = 0; n < NAMESPACES; n++)
      await request('POST', '/api/v1/namespaces', { metadata: { name: `team-${n}` } });
    await pLimit(32).map(Array.from({ length: configMaps }), (_, n) =>
      request('POST', inNamespace(`team-${n % NAMESPACES}`), {
        metadata: { name: `settings-${n}`, labels: { 'app.kubernetes.io/name': `app-${n % 500}` } },
        data: { 'settings.yaml': `index: ${n}\n`.padEnd(200, '#') },
      }).then(() => {}),
    );
    return [empty, await measure(plane, configMaps)];
  } finally {
    await plane.stop();
  }
}
