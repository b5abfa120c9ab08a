import { parseJsonObject, record, text } from '../formats/json';
import { ProcessError, runProcess } from '../process/run-process';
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

const REASONS = { missing: 'PluginMissing', timeout: 'PluginTimeout', aborted: 'Aborted', failed: 'PluginFailed' };

/** stderr is never read: plugins print tokens and device codes there. */
function output(command: string, run: PluginRun): Promise<string> {
  const { exec, timeoutMs, signal } = run;
  const options = { env: environmentOf(run), timeoutMs, signal, maxOutputBytes: MAX_OUTPUT_BYTES };
  return runProcess(command, exec.args ?? [], { ...options, killSignal: 'SIGKILL', stderr: 'ignore' }).then(
    String,
    (error: unknown) => {
      throw error instanceof ProcessError ? failure(REASONS[error.reason], exec, error.message) : error;
    },
  );
}

/** Runs a client-go credential plugin without a terminal. No error repeats anything that it printed. */
export async function runPlugin(run: PluginRun): Promise<PluginCredential> {
  const { exec } = run;
  if (!exec.command) throw new KubeError(0, 'ContextInvalid', 'its user has an exec section with no command');
  if (exec.interactiveMode === 'Always') throw failure('PluginFailed', exec, 'needs a terminal (interactiveMode)');
  const printed = parseJsonObject((await output(exec.command, run)).trim());
  if (!printed) throw failure('PluginFailed', exec, 'printed something other than JSON');
  const status = record(printed.status);
  const [token, cert, key] = [text(status.token), text(status.clientCertificateData), text(status.clientKeyData)];
  if (!token && !(cert && key)) throw failure('PluginFailed', exec, 'returned no token and no certificate');
  return { token, cert, key, expiresAt: Date.parse(text(status.expirationTimestamp) ?? '') || null };
}
