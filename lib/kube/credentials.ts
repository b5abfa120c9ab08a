import type { LookupFunction } from 'node:net';
import { messageOf } from '../errors/user-error';
import { readTextFile } from '../files/text-file';
import { backoffMs } from './backoff';
import { type Credential, readCredential } from './client-node';
import type { KubeContext, UserEntry } from './context';
import type { Environment } from './context-sources';
import { KubeError } from './error';
import { type PluginCredential, runPlugin } from './exec-plugin';
import { oidcToken } from './oidc-provider';

export interface Credentials {
  current(): Promise<Credential>;
  /** The server refused this one. Resolves to whether there is now another to try. */
  renew(refused: Credential): Promise<boolean>;
}

export interface CredentialOptions {
  env?: Environment;
  lookup?: LookupFunction;
  pluginTimeoutMs?: number;
  /** The least time between two runs of a plugin, and between two reads of a file. */
  refreshMs?: number;
}

const EXPIRY_MARGIN_MS = 10_000;
const MAX_PLUGIN_BACKOFF_MS = 60_000;

export const renewsItself = (user: UserEntry): boolean =>
  Boolean(user.exec || user['auth-provider']?.config?.['refresh-token']);

async function providerToken(context: KubeContext, options: CredentialOptions): Promise<string | null> {
  const provider = context.user['auth-provider'];
  if (!provider) return null;
  if (provider.name === 'oidc') return oidcToken(provider.config ?? {}, context.userFile, options.lookup);
  throw new KubeError(0, 'ContextInvalid', `its auth-provider "${provider.name}" must be replaced by an exec plugin`);
}

async function readStatic(context: KubeContext, options: CredentialOptions): Promise<Credential> {
  const { user } = context;
  try {
    // The library would keep a token file's content for a minute, newline and all.
    const token =
      (user.tokenFile ? readTextFile(user.tokenFile) : user.token)?.trim() || (await providerToken(context, options));
    return await readCredential(context, token);
  } catch (error) {
    throw error instanceof KubeError ? error : new KubeError(0, 'CredentialFile', messageOf(error));
  }
}

const same = (a: Credential, b: Credential): boolean => a.authorization === b.authorization && a.cert === b.cert;

/** Files are read again every few seconds, since tokens and certificates rotate. Callers share one plugin run. */
export function createCredentials(context: KubeContext, options: CredentialOptions, signal: AbortSignal): Credentials {
  const { env = process.env, pluginTimeoutMs = 20_000, refreshMs = 5000 } = options;
  const { exec } = context.user;
  let files: { value: Promise<Credential>; at: number } | null = null;
  let plugin: { result: Promise<PluginCredential>; notBefore: number; expiresAt: number } | null = null;
  /** Runs since the server last went a while without refusing the result: a sign-in plugin may open a browser. */
  let fruitlessRuns = 0;

  function fromPlugin(ca: string | null, entry: NonNullable<typeof exec>): Promise<PluginCredential> {
    const now = performance.now();
    if (plugin && (now < plugin.notBefore || Date.now() < plugin.expiresAt)) return plugin.result;
    if (plugin && now - plugin.notBefore > MAX_PLUGIN_BACKOFF_MS) fruitlessRuns = 0;
    const result = runPlugin({ exec: entry, cluster: context.cluster, ca, env, timeoutMs: pluginTimeoutMs, signal });
    const run = { result, notBefore: Number.POSITIVE_INFINITY, expiresAt: 0 };
    plugin = run;
    const rest = (): void => {
      const timings = { minBackoffMs: refreshMs, maxBackoffMs: MAX_PLUGIN_BACKOFF_MS };
      run.notBefore = performance.now() + backoffMs(fruitlessRuns + 1, timings);
    };
    result.then(
      ({ expiresAt }) => {
        run.expiresAt = (expiresAt ?? Number.POSITIVE_INFINITY) - EXPIRY_MARGIN_MS;
        rest();
      },
      () => {
        rest();
        fruitlessRuns++;
      },
    );
    return result;
  }

  async function current(): Promise<Credential> {
    if (!files || performance.now() - files.at > refreshMs) {
      files = { value: readStatic(context, options), at: performance.now() };
    }
    const value = await files.value;
    if (!exec || value.authorization || value.cert) return value;
    const { token, cert, key } = await fromPlugin(value.ca, exec);
    return { authorization: token && `Bearer ${token}`, ca: value.ca, cert, key };
  }

  return {
    current,
    async renew(refused) {
      files = null;
      if (!same(await current(), refused)) return true;
      if (plugin?.expiresAt) {
        plugin.expiresAt = 0;
        fruitlessRuns++;
      }
      return !same(await current(), refused);
    },
  };
}
