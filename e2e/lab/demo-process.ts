import { fork } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { createInterface } from 'node:readline';
import type { Demo, DemoOptions } from '../../lib/demo/demo';

export interface DemoProcess extends Pick<Demo, 'kubeconfig' | 'git' | 'stop'> {
  pid: number | undefined;
}

const MAIN = path.resolve(import.meta.dirname, '../../lib/demo/main.ts');

/** Runs the demo's clusters in a child process, so that a benchmark measures the product's memory and time alone. */
export async function spawnDemo(options: Partial<Omit<DemoOptions, 'onError'>>): Promise<DemoProcess> {
  const flags = Object.entries(options)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}=${value}`);
  const child = fork(MAIN, flags, { execArgv: ['--import', 'tsx'], stdio: ['ignore', 'pipe', 'inherit', 'ipc'] });
  const exited = once(child, 'exit');
  const stop = async (): Promise<void> => {
    child.kill();
    await exited;
  };
  for await (const line of child.stdout ? createInterface(child.stdout) : [])
    return { ...JSON.parse(line), pid: child.pid, stop };
  throw new Error('The demo ended before it served.');
}
