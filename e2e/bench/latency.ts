import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Resource } from '../../lib/api/resource';
import { refPath } from '../../lib/flux/ref';
import { tool } from '../lab/binaries';
import type { Lab } from '../lab/lab';
import type { Breaker, Fault } from './breaker';
import type { Server } from './server';
import { p95, timed } from './timing';

const CHANGES = 60;
const PAUSE_MS = 60;
const DEADLINE_MS = 30_000;

/** The 95th percentile from just before a status is written until `seen` resolves. */
async function timeChanges(breaker: Breaker, seen: (fault: Fault) => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  while (times.length < CHANGES) {
    const fault = await breaker.next();
    await sleep(PAUSE_MS);
    const [ms] = await Promise.all([timed(() => seen(fault)), fault.cause()]);
    times.push(ms);
    await fault.mend();
  }
  return p95(times);
}

export const timeToApi = (server: Server, breaker: Breaker): Promise<number> =>
  timeChanges(breaker, async ({ ref, message }) => {
    const deadline = performance.now() + DEADLINE_MS;
    while ((await server.read<Resource>(`resources/${refPath(ref)}`)).message !== message) {
      if (performance.now() > deadline) throw new Error(`The API never showed "${message}".`);
      await sleep(2);
    }
  });

export async function timeToKubectl({ kubeconfig }: Lab, cluster: string, breaker: Breaker): Promise<number> {
  const args = ['--kubeconfig', kubeconfig, '--context', cluster, 'get', 'helmreleases', '-A', '--watch'];
  const kubectl = spawn(await tool('kubectl'), args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const printed = new EventEmitter();
  createInterface(kubectl.stdout).on('line', (line) => printed.emit(line.split(/\s{2,}/).at(-1) ?? ''));
  const seen = ({ message }: Fault): Promise<unknown> =>
    once(printed, message, { signal: AbortSignal.timeout(DEADLINE_MS) });
  try {
    // Once it has printed a change, its first list is behind it.
    const first = await breaker.next();
    await Promise.all([seen(first), first.cause()]);
    await first.mend();
    await sleep(1000);
    return await timeChanges(breaker, seen);
  } finally {
    kubectl.kill();
  }
}
