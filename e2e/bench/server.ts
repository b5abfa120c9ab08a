import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Cluster } from '../../lib/api/cluster';
import type { Coverage } from '../../lib/api/deletion';
import { until } from '../lab/until';
import { spawnHeadway } from '../support/headway';
import { readText } from './client';

export interface Server {
  url: string;
  /** From the start of the process until every cluster is listed. */
  startMs: number;
  read<T>(path: string): Promise<T>;
  residentMb(): Promise<number>;
  cpuSeconds(): Promise<number>;
}

const START_TIMEOUT_MS = 300_000;

/** Runs the built Headway as a process of its own, and measures once it has listed and swept `objects` objects. */
export async function withServer<T>(
  args: string[],
  objects: number,
  measure: (server: Server) => Promise<T>,
): Promise<T> {
  const startedAt = performance.now();
  const { url, pid, waitFor, get, stop } = await spawnHeadway(args, { pages: true });
  try {
    const listed = ({ items }: { items: Cluster[] }): boolean => items.every(({ state }) => state === 'connected');
    await waitFor('clusters?limit=1000', listed, START_TIMEOUT_MS);
    const startMs = performance.now() - startedAt;
    const swept = ({ coverage }: { coverage: Coverage[] }): boolean => coverage.every(({ sweptAt }) => sweptAt);
    await waitFor('terminating?limit=1', swept, START_TIMEOUT_MS);
    // Counting is dear on a large fleet, and would hold up the writing.
    const stored = (): Promise<boolean> =>
      sleep(objects / 50).then(async () => (await get('history?limit=1')).total >= objects);
    await until(stored, 'history to hold every object', START_TIMEOUT_MS);
    const { total } = await get('resources?limit=1');
    if (total !== objects) throw new Error(`Headway lists ${total} objects, not ${objects}.`);
    return await measure({
      url,
      startMs,
      read: async (path) => JSON.parse(await readText(`${url}/api/v1/${path}`)),
      async residentMb() {
        const { stdout } = await promisify(execFile)('ps', ['-o', 'rss=', '-p', String(pid)]);
        return (Number(stdout) * 1024) / 1e6;
      },
      cpuSeconds: async () => Number(/^process_cpu_seconds_total (\S+)/m.exec(await readText(`${url}/metrics`))?.[1]),
    });
  } finally {
    await stop();
  }
}
