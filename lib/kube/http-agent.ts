import http from 'node:http';
import https from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import tls from 'node:tls';
import { codeOf } from '../errors/user-error';
import { type Credential, proxyAgent } from './client-node';
import type { KubeContext } from './context';
import type { Environment } from './context-sources';
import { KubeError } from './error';
import { proxyFromEnvironment } from './proxy-rules';

export interface NetworkOptions {
  env?: Environment;
  /** In place of the system's resolver. */
  lookup?: LookupFunction;
}

const POOL = { keepAlive: true, maxFreeSockets: 32, timeout: 30_000 };

const invalid = (cause: string): KubeError => new KubeError(0, 'ContextInvalid', cause);

export function serverUrl({ cluster, user, defect }: KubeContext): URL {
  if (defect) throw invalid(defect);
  const server = cluster.server?.trim() ?? '';
  const secure = Object.entries({ ...cluster, ...user }).some(([key, value]) => value && /certificate|tls/.test(key));
  const url = URL.parse(server.includes('://') ? server : `${secure ? 'https' : 'http'}://${server}`);
  if (!url || !/^https?:$/.test(url.protocol)) throw invalid('its server is not an https:// or http:// URL');
  return url;
}

function proxyUrl(context: KubeContext, env: Environment = process.env): URL | null {
  const proxy = context.cluster['proxy-url'] || proxyFromEnvironment(serverUrl(context), env);
  if (!proxy) return null;
  const url = URL.parse(proxy);
  if (!url || !/^(https?|socks5h?):$/.test(url.protocol))
    throw invalid('its proxy is not an http, https or socks5 URL');
  return url;
}

export function tlsOptions({ cluster }: KubeContext, { ca, cert, key }: Credential): tls.ConnectionOptions {
  if (ca !== null && !ca.includes('-----BEGIN CERTIFICATE-----')) {
    throw invalid('its certificate authority holds no PEM certificate');
  }
  if (Boolean(cert) !== Boolean(key)) throw invalid('its user needs both a client certificate and a key');
  let secureContext: tls.SecureContext;
  try {
    // Like Go, trust an intermediate authority that is given without its root.
    const material = { ca: ca ?? undefined, cert: cert ?? undefined, key: key ?? undefined };
    secureContext = tls.createSecureContext({ ...material, allowPartialTrustChain: true });
  } catch (error) {
    throw invalid(`its client certificate or key cannot be used (${codeOf(error)})`);
  }
  const name = cluster['tls-server-name'];
  return {
    secureContext,
    rejectUnauthorized: !cluster['insecure-skip-tls-verify'],
    ...(name && { checkServerIdentity: (_host, peer) => tls.checkServerIdentity(name, peer) }),
    ...(name && !isIP(name) && { servername: name }),
  };
}

/** A pool of connections to the context's server, through its proxy if it has one. */
export async function createAgent(context: KubeContext, env: Environment | undefined): Promise<http.Agent> {
  const server = serverUrl(context);
  const proxy = proxyUrl(context, env);
  if (!proxy) return server.protocol === 'https:' ? new https.Agent(POOL) : new http.Agent(POOL);
  // The library's agent keeps no connection, and its own options would override each request's TLS settings.
  return Object.assign(await proxyAgent(server, proxy), { keepAlive: true, options: { ...POOL, path: null } });
}
