import type { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import type { Cluster, User } from '@kubernetes/client-node/dist/config_types.js';
import { decodeText } from '../files/text-file';
import type { KubeContext } from './context';

/** What @kubernetes/client-node makes of one context: TLS material, `auth`, headers and an agent. */
async function httpsOptions(cluster: Omit<Cluster, 'name'>, user: Omit<User, 'name'>): Promise<RequestOptions> {
  // Loaded on first use and by its own path: the package's index brings every generated API with it.
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  const config = new KubeConfig();
  config.loadFromClusterAndUser({ name: 'cluster', ...cluster }, { name: 'user', ...user });
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  return options;
}

export interface Credential {
  authorization: string | null;
  /** PEM, like `cert` and `key`. */
  ca: string | null;
  cert: string | null;
  key: string | null;
}

/** Inline data wins over a file, as with kubectl. Exec plugins are left out: the library runs them with no timeout. */
export async function readCredential({ cluster, user }: KubeContext, token: string | null): Promise<Credential> {
  const caData = cluster['certificate-authority-data'] || undefined;
  const certData = user['client-certificate-data'] || undefined;
  const keyData = user['client-key-data'] || undefined;
  const { ca, cert, key, auth, headers } = await httpsOptions(
    {
      server: 'https:',
      skipTLSVerify: false,
      caData,
      caFile: (!caData && cluster['certificate-authority']) || undefined,
    },
    {
      certData,
      certFile: (!certData && user['client-certificate']) || undefined,
      keyData,
      keyFile: (!keyData && user['client-key']) || undefined,
      token: token ?? undefined,
      username: user.username ?? undefined,
      password: user.password ?? '',
    },
  );
  const bearer = (headers as Record<string, string> | undefined)?.Authorization;
  const pem = (material: unknown): string | null => (Buffer.isBuffer(material) ? decodeText(material) : null);
  return {
    authorization: bearer ?? (auth ? `Basic ${Buffer.from(auth).toString('base64')}` : null),
    ca: pem(ca),
    cert: pem(cert),
    key: pem(key),
  };
}

/** An agent that tunnels through an HTTP or SOCKS proxy. */
export async function proxyAgent(server: URL, proxy: URL): Promise<Agent> {
  // Go lets a SOCKS proxy resolve the name under either scheme.
  const proxyUrl = proxy.href.replace(/^socks5:/, 'socks5h:');
  const { agent } = await httpsOptions({ server: server.href, skipTLSVerify: false, proxyUrl }, {});
  return agent as Agent;
}
