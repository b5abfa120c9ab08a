import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../../lib/cli/package-info';
import { loadSettings } from '../../lib/cli/settings/load';
import { type StartOptions, startHeadway } from '../../lib/cli/wiring/headway';
import { until } from '../lab/until';
import { noPages } from './no-pages';

const scratch: string[] = [];
const children = new Set<ChildProcess>();
process.once('exit', () => {
  for (const child of children) child.kill('SIGKILL');
  for (const dir of scratch) rmSync(dir, { recursive: true, force: true });
});

export function scratchDir() {
  const dir = mkdtempSync(join(tmpdir(), 'headway-test-'));
  scratch.push(dir);
  return dir;
}

/** Paths are relative to /api/v1/ unless they start with a slash. */
export function apiClient(url: string, headers: Record<string, string> = {}) {
  const request = (path: string, init: RequestInit = {}) =>
    fetch(new URL(path, `${url}/api/v1/`), { redirect: 'manual', ...init, headers: { ...headers, ...init.headers } });
  const get = async (path: string) => {
    const response = await request(path);
    if (!response.ok) throw new Error(`GET ${path}: ${response.status} ${await response.text()}`);
    return response.json();
  };
  return {
    url,
    request,
    get,
    async post(path: string, body: unknown) {
      const init = { method: 'POST', body: JSON.stringify(body), headers: { 'content-type': 'application/json' } };
      const response = await request(path, init);
      return { status: response.status, body: await response.json() };
    },
    /** Reads until the answer passes, and gives that answer. */
    async waitFor(path: string, passes: (answer: Awaited<ReturnType<typeof get>>) => unknown, timeoutMs = 90_000) {
      const deadline = Date.now() + timeoutMs;
      for (;;) {
        const answer = await get(path).catch((error) => error);
        if (!(answer instanceof Error) && passes(answer)) return answer;
        if (Date.now() > deadline) {
          throw new Error(
            `${path} never passed ${passes}; last: ${answer.message ?? ''} ${JSON.stringify(answer).slice(0, 3000)}`,
          );
        }
        await new Promise((resolve) => setTimeout(resolve, 50));
      }
    },
    /** Every cluster has been listed, or found unreachable. */
    synced() {
      return this.waitFor('clusters?limit=1000', ({ items }) =>
        items.every((cluster: { synced: boolean; state: string }) => cluster.synced || cluster.state === 'unreachable'),
      );
    },
    as: (more: Record<string, string>) => apiClient(url, { ...headers, ...more }),
  };
}

/** The whole server without pages, inside the test's process. Flags are given by their camel-case keys. */
export async function serveInProcess(flags: Record<string, unknown>, options: Partial<StartOptions> = {}, env = {}) {
  const settings = loadSettings({ port: '0', dataDir: scratchDir(), logLevel: 'error', ...flags }, env);
  const headway = await startHeadway(settings, { pages: noPages, ...options });
  return { ...headway, ...apiClient(headway.url), dataDir: settings.dataDir };
}

interface SpawnOptions {
  /** Run the built package, with its pages. */
  pages?: boolean;
  env?: Record<string, string | undefined>;
}

function launch(args: string[], { pages = false, env = {} }: SpawnOptions) {
  const entry = (!pages && process.env.E2E_API_ONLY) || 'bin/headway.js';
  // The developer's own clusters and database stay out of every test.
  const isolated = { KUBECONFIG: join(scratchDir(), 'none'), DATABASE_URL: '', KUBERNETES_SERVICE_HOST: '' };
  const child = spawn(process.execPath, [join(ROOT, entry), ...args], {
    cwd: ROOT,
    env: { ...process.env, ...isolated, ...env },
  });
  children.add(child);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) child[name].on('data', (chunk) => (output[name] += chunk));
  const closed = once(child, 'close').then(([code]) => {
    children.delete(child);
    return code as number | null;
  });
  return { child, output, closed };
}

/** Runs a command to its end. */
export async function runHeadway(args: string[], options: SpawnOptions = {}) {
  const { output, closed } = launch(args, options);
  const code = await closed;
  return { code, ...output };
}

/** The server as a process of its own, on a free port and with an empty data folder unless `args` name them. */
export async function spawnHeadway(args: string[], options: SpawnOptions = {}) {
  const dataDir = args.includes('--data-dir') ? args[args.indexOf('--data-dir') + 1] : scratchDir();
  const { child, output, closed } = launch(
    [...args, '--data-dir', dataDir, ...(args.includes('--port') ? [] : ['--port', '0'])],
    options,
  );
  let url = '';
  await until(
    () => {
      url = /is at (http:\S+)/.exec(output.stdout)?.[1] ?? '';
      return url !== '' || !children.has(child);
    },
    'Headway to start',
    90_000,
  );
  if (!url) throw new Error(`Headway did not start: ${output.stderr}`);
  return {
    ...apiClient(url),
    dataDir,
    port: new URL(url).port,
    pid: child.pid as number,
    output,
    /** Gives the exit code. */
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return closed;
    },
  };
}
