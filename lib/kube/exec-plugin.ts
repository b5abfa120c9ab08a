import { spawn } from 'node:child_process';
import { codeOf } from '../errors/user-error';
import { record, text } from '../formats/json';
import type { ClusterEntry, ExecEntry } from './context';
import type { Environment } from './context-sources';
import { KubeError } from './error';

export interface PluginCredential {
  token: string | null;
  cert: string | null;
  key: string | null;
  /** Milliseconds since the epoch. */
  expiresAt: number | null;
}

export interface PluginRun {
  exec: ExecEntry;
  cluster: ClusterEntry;
  ca: string | null;
  env: Environment;
  timeoutMs: number;
  signal: AbortSignal;
}

const MAX_OUTPUT_BYTES = 2 ** 20;
const CLUSTER_EXTENSION = 'client.authentication.k8s.io/exec';

const failure = (reason: string, { command }: ExecEntry, what: string): KubeError =>
  new KubeError(0, reason, `the credential plugin ${command} ${what}`);

function environmentOf({ exec, cluster, ca, env }: PluginRun): NodeJS.ProcessEnv {
  const clusterInfo = {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'] ?? undefined,
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'] ?? undefined,
    'certificate-authority-data': ca ? Buffer.from(ca).toString('base64') : undefined,
    'proxy-url': cluster['proxy-url'] ?? undefined,
    config: cluster.extensions?.find(({ name }) => name === CLUSTER_EXTENSION)?.extension,
  };
  const spec = { interactive: false, cluster: exec.provideClusterInfo ? clusterInfo : undefined };
  return Object.fromEntries([
    // Headway's own settings may hold secrets that are none of the plugin's business.
    ...Object.entries(env).filter(([name]) => !/^(HEADWAY_|DATABASE_URL$)/.test(name)),
    ...(exec.env ?? []).map(({ name, value }) => [name, value ?? '']),
    ['KUBERNETES_EXEC_INFO', JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec })],
  ]);
}

/** stderr is never read: plugins print tokens and device codes there. */
function output(run: PluginRun): Promise<string> {
  const { exec, timeoutMs, signal } = run;
  const ownGroup = process.platform !== 'win32';
  return new Promise((resolve, reject) => {
    const child = spawn(exec.command ?? '', exec.args ?? [], {
      env: environmentOf(run),
      stdio: ['ignore', 'pipe', 'ignore'],
      detached: ownGroup,
    });
    const chunks: Buffer[] = [];
    let size = 0;
    function settle(error: KubeError | null): void {
      clearTimeout(timer);
      signal.removeEventListener('abort', onAbort);
      child.stdout.destroy();
      if (error) reject(error);
      else resolve(Buffer.concat(chunks).toString());
    }
    function end(reason: string, what: string): void {
      try {
        if (child.pid) process.kill(ownGroup ? -child.pid : child.pid, 'SIGKILL');
      } catch {
        // It has just exited by itself.
      }
      settle(failure(reason, exec, what));
    }
    const onAbort = (): void => end('Aborted', 'was stopped');
    const timer = setTimeout(end, timeoutMs, 'PluginTimeout', `gave no answer within ${timeoutMs / 1000} s`);
    signal.addEventListener('abort', onAbort);
    child.stdout.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_OUTPUT_BYTES) end('PluginFailed', 'printed more than 1 MiB');
    });
    child.on('error', (error) => {
      if (codeOf(error) === 'ENOENT') settle(failure('PluginMissing', exec, 'is not installed'));
      else settle(failure('PluginFailed', exec, `cannot be run (${codeOf(error)})`));
    });
    child.on('close', (code, killedBy) =>
      settle(code === 0 ? null : failure('PluginFailed', exec, `exited with ${killedBy ?? `status ${code}`}`)),
    );
  });
}

/** Runs a client-go credential plugin without a terminal. No error repeats anything that it printed. */
export async function runPlugin(run: PluginRun): Promise<PluginCredential> {
  const { exec } = run;
  if (!exec.command) throw new KubeError(0, 'ContextInvalid', 'its user has an exec section with no command');
  if (exec.interactiveMode === 'Always') throw failure('PluginFailed', exec, 'needs a terminal (interactiveMode)');
  const printed = await output(run);
  let status: Record<string, unknown>;
  try {
    status = record(record(JSON.parse(printed.trim())).status);
  } catch {
    throw failure('PluginFailed', exec, 'printed something other than JSON');
  }
  const [token, cert, key] = [text(status.token), text(status.clientCertificateData), text(status.clientKeyData)];
  if (!token && !(cert && key)) throw failure('PluginFailed', exec, 'returned no token and no certificate');
  return { token, cert, key, expiresAt: Date.parse(text(status.expirationTimestamp) ?? '') || null };
}
