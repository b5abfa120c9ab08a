/** The built server on the demo's API servers, which run in a process of their own and change 400 statuses a second. */
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { parse } from 'yaml';
import type { StreamChange } from '../../lib/api/stream';
import { spawnDemo } from '../lab/demo-process';
import { HttpCluster } from '../lab/http-cluster';
import { Breaker } from './breaker';
import { follow, readText } from './client';
import { amidCrowd } from './crowd';
import { timeToApi } from './latency';
import { timeQueries, timeRoute } from './queries';
import { atLeast, atMost, type Row } from './report';
import { type Server, withServer } from './server';
import { median } from './timing';

const OBJECTS_EACH = 1000;
/** A little more than the goal, because the stream counts two changes of an object in one batch as one. */
const CHANGES_PER_SECOND = 440;
const SUSTAINED_SECONDS = 20;
const SOAK = { rounds: 24, roundMs: 5000, browsers: 20 };

async function onSimulated<T>(clusters: number, measure: (server: Server, breaker: Breaker) => Promise<T>): Promise<T> {
  const objects = clusters * OBJECTS_EACH;
  const demo = await spawnDemo({ clusters, objects, changesPerSecond: CHANGES_PER_SECOND });
  const [{ name, cluster }] = parse(readFileSync(demo.kubeconfig, 'utf8')).clusters;
  const first = new HttpCluster({ name, server: cluster.server });
  const args = ['--kubeconfig', demo.kubeconfig, ...demo.git.flatMap((each) => ['--git', each])];
  try {
    return await withServer(args, objects, (server) => measure(server, new Breaker(first)));
  } finally {
    first.close();
    await demo.stop();
  }
}

async function sustain(server: Server): Promise<{ rate: number; cpuPercent: number }> {
  let changes = 0;
  const before = await server.cpuSeconds();
  const leave = await follow(server.url, (data) => (changes += (JSON.parse(data) as StreamChange).resources.length));
  await sleep(SUSTAINED_SECONDS * 1000);
  leave();
  const cpuPercent = (100 * ((await server.cpuSeconds()) - before)) / SUSTAINED_SECONDS;
  return { rate: changes / SUSTAINED_SECONDS, cpuPercent };
}

const measureSize = (clusters: number) =>
  onSimulated(clusters, async (server, breaker) => ({
    startMs: server.startMs,
    ...(await sustain(server)),
    changeMs: await timeToApi(server, breaker),
    queryMs: await timeQueries(server, 240),
    overviewMs: await timeRoute(server, 60, () => 'overview'),
    listKb: gzipSync(await readText(`${server.url}/resources`)).length / 1000,
    residentMb: await server.residentMb(),
  }));

export async function benchScale(): Promise<Row[]> {
  const [tenth, whole] = [await measureSize(10), await measureSize(100)];
  const both = (what: string, key: keyof typeof whole, unit: string, goal?: Row[3], scales = false): Row[] => [
    [what, whole[key], unit, goal],
    ['  at a tenth of the size', tenth[key], unit],
    ...(scales ? [['  ratio', whole[key] / tenth[key], 'times', atMost(12)] satisfies Row] : []),
  ];
  return [
    ...both('start of the process to every cluster listed', 'startMs', 'ms', undefined, true),
    ...both('resident memory after load', 'residentMb', 'MB', atMost(1500), true),
    ...both('filtered query, p95', 'queryMs', 'ms', atMost(100), true),
    ...both('overview, p95', 'overviewMs', 'ms', atMost(100), true),
    ...both('changes announced on the stream', 'rate', 'a second', atLeast(400)),
    ...both('processor time meanwhile', 'cpuPercent', '% core'),
    ...both('status change to the API, p95', 'changeMs', 'ms'),
    ...both('HTML of the list, gzipped', 'listKb', 'kB'),
  ];
}

/** Changes, history, sweeps, browsers, page loads and streams that come and go. The first third is for warming up. */
export const benchSoak = (): Promise<Row[]> =>
  onSimulated(10, (server) =>
    amidCrowd(server.url, SOAK.browsers, async () => {
      const sizes: number[] = [];
      while (sizes.length < SOAK.rounds) {
        const visitors = await Promise.all(Array.from({ length: SOAK.browsers }, () => follow(server.url, () => {})));
        const pages = ['', 'resources', 'history'].map((page) => readText(`${server.url}/${page}`));
        await Promise.all([...pages, timeQueries(server, 40), sleep(SOAK.roundMs)]);
        for (const leave of visitors) leave();
        sizes.push(await server.residentMb());
      }
      const third = SOAK.rounds / 3;
      const [middle, last] = [median(sizes.slice(third, -third)), median(sizes.slice(-third))];
      return [
        ['resident memory in the middle third', middle, 'MB'],
        ['resident memory in the last third', last, 'MB'],
        ['  growth', 100 * (last / middle - 1), '%', atMost(5)],
      ];
    }),
  );
