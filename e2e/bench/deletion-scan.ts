import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import path from 'node:path';
import type { KubeObject } from '../../lib/demo/cluster';
import { scanCluster } from '../../lib/fleet/scan/scan-cluster';
import { ScannedObjects } from '../../lib/fleet/scan/scanned-objects';
import { connect } from '../../lib/kube/connect';
import { loadContexts } from '../../lib/kube/context-sources';
import { discover } from '../../lib/kube/discovery';
import { tool } from '../lab/binaries';
import { type ControlPlane, startControlPlane } from '../lab/control-plane';
import { until } from '../lab/until';
import { atLeast, type Row } from './report';
import { median } from './timing';

const KUBECTL_LOOP = 'kubectl api-resources --verbs=list -o name | xargs -n1 kubectl get -A';
const NAMESPACES = 50;
const SWEEPS = 5;
const CONFIG_MAPS = 50_000;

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

/** With new connections and its own discovery, as each kubectl has. */
async function timeSweep({ kubeconfig }: ControlPlane) {
  const [context] = loadContexts({ kubeconfig: [kubeconfig] });
  if (!context) throw new Error('The lab has no context.');
  const { client, close } = connect(context);
  const scanned = new ScannedObjects(() => {});
  const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()];
  const reading = { cluster: context.name, client, scanned, signal: new AbortController().signal };
  const result = await scanCluster(reading, await discover(client), []).finally(close);
  const { user, system } = process.cpuUsage(cpuBefore);
  const ms = performance.now() - startedAt;
  if (result.notChecked.length > 0) throw new Error(`The sweep skipped kinds: ${JSON.stringify(result.notChecked)}`);
  return { ...result, ms, cpuMs: (user + system) / 1000, kept: scanned.deleting.size };
}

/** Sweeps and loops take turns, so that both meet the same load. */
async function measure(plane: ControlPlane, configMaps: number, loopCount: number): Promise<Row[]> {
  const scans = [];
  const loops = [];
  for (let round = 0; round < SWEEPS; round++) {
    if (round < loopCount) loops.push(await timeKubectl(plane));
    scans.push(await timeSweep(plane));
  }
  const { objects = 0, kept = 0 } = scans.at(-1) ?? {};
  if (objects < configMaps || kept !== 1) throw new Error(`The sweep saw ${objects} objects and kept ${kept}.`);
  const [sweepMs, kubectlMs] = [median(scans.map(({ ms }) => ms)), median(loops)];
  const on = `${configMaps.toLocaleString('en')} ConfigMaps`;
  return [
    [`kubectl loop, ${on}`, kubectlMs, 'ms'],
    [`sweep, ${on}`, sweepMs, 'ms'],
    ["  Headway's processor time", median(scans.map(({ cpuMs }) => cpuMs)), 'ms'],
    ['  faster than the loop', kubectlMs / sweepMs, 'times', atLeast(10)],
  ];
}

/** The sweep beside the kubectl loop on one real API server: empty, then with many ConfigMaps. One object is stuck. */
export async function benchDeletionScan(): Promise<Row[]> {
  const plane = await startControlPlane({ clusters: ['folly'] });
  try {
    const { request, plant } = plane.cluster('folly');
    const inNamespace = (name: string): string => `/api/v1/namespaces/${name}/configmaps`;
    await request('POST', '/api/v1/namespaces', { metadata: { name: 'zz' } });
    await request('POST', inNamespace('zz'), { metadata: { name: 'stuck', finalizers: ['example.com/hold'] } });
    await request('DELETE', `${inNamespace('zz')}/stuck`);
    const empty = await measure(plane, 0, 3);

    for (let n = 0; n < NAMESPACES; n++)
      await request('POST', '/api/v1/namespaces', { metadata: { name: `team-${n}` } });
    const model = await request<KubeObject>('POST', inNamespace('zz'), {
      metadata: { name: 'model', labels: { 'app.kubernetes.io/name': 'app' } },
      data: { 'settings.yaml': '#'.repeat(200) },
    });
    await plant(
      Array.from({ length: CONFIG_MAPS }, (_, n) => {
        const own = { name: `settings-${n}`, namespace: `team-${n % NAMESPACES}`, uid: randomUUID() };
        const metadata = { ...model.metadata, ...own, resourceVersion: undefined };
        return [`configmaps/${own.namespace}/${own.name}`, { ...model, metadata }];
      }),
    );
    // A list waits until the API server's cache has caught up.
    await until(() => request('GET', '/api/v1/configmaps?limit=1').catch(() => null), 'the ConfigMaps');
    return [...empty, ...(await measure(plane, CONFIG_MAPS, 1))];
  } finally {
    await plane.stop();
  }
}
