import { setMaxListeners } from 'node:events';
import { type Agent, type OutgoingHttpHeaders, STATUS_CODES } from 'node:http';
import type { ConnectionOptions } from 'node:tls';
import { REDACTED } from '../flux/redact';
import type { Impersonation, RequestOptions } from './client';
import type { Credential } from './client-node';
import type { KubeContext, UserEntry } from './context';
import { describeRefusal, type Validity, validityOf } from './credential-validity';
import { type CredentialOptions, createCredentials, renewsItself } from './credentials';
import { asKubeError, KubeError } from './error';
import { createAgent, type NetworkOptions, serverUrl, tlsOptions } from './http-agent';
import { type Answer, aborted, exchange, STALE_CONNECTION } from './http-request';
import { hostOf, isLoopback } from './proxy-rules';
import { answerError, readBytes } from './response-body';

export type TransportOptions = NetworkOptions & CredentialOptions;

export interface Request extends RequestOptions {
  method: 'GET' | 'POST' | 'PATCH';
  path: string;
  headers: OutgoingHttpHeaders;
  body?: unknown;
}

export interface Link {
  /** When bytes of a successful answer last arrived, by `performance.now()`. */
  lastDataAt: number;
  /** How far the server's clock is ahead of ours, to about a second. */
  clockSkewMs: number;
  /** Of the credential in use, unless Headway renews that itself. */
  validity: Validity | null;
}

export interface Transport {
  link: Readonly<Link>;
  /** Resolves to a 2xx or 304 answer, and throws any other. */
  send(request: Request): Promise<Answer>;
  close(): void;
}

const DEFAULT_TIMEOUT_MS = 20_000;
const MAX_ERROR_BYTES = 64 * 1024;

/** Node writes headers as Latin-1 and Go reads them as UTF-8. */
const headerValue = (value: string): string => Buffer.from(value).toString('latin1');

function impersonationHeaders(user: UserEntry, asked: Impersonation | undefined): OutgoingHttpHeaders {
  // The server ignores an empty header, and the request would then run with our own rights.
  if (asked && !asked.user.trim()) throw new KubeError(400, 'BadRequest', 'there is no user to impersonate');
  const name = asked?.user ?? user.as;
  if (!name) return {};
  const groups = (asked ? asked.groups : user['as-groups']) ?? [];
  const extra = Object.entries((!asked && user['as-user-extra']) || {});
  return {
    'impersonate-user': headerValue(name),
    ...(groups.length > 0 && { 'impersonate-group': groups.map(headerValue) }),
    ...(!asked && user['as-uid'] && { 'impersonate-uid': user['as-uid'] }),
    ...Object.fromEntries(
      extra.map(([key, all]) => [`impersonate-extra-${encodeURIComponent(key)}`, all.map(headerValue)]),
    ),
  };
}

function queryString(query: RequestOptions['query'] = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return given.length > 0 ? `?${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}` : '';
}

async function failureOf({ status, headers, body }: Answer, { authorization }: Credential): Promise<KubeError> {
  const said = await readBytes(body, MAX_ERROR_BYTES).then(
    ({ bytes }) => bytes.toString(),
    () => '',
  );
  const secret = authorization?.replace(/^\w+ /, '') ?? '';
  const safe = secret.length >= 8 ? said.replaceAll(secret, REDACTED) : said;
  return answerError(status, STATUS_CODES[status] ?? 'Unknown', safe, headers['retry-after']);
}

/** Authenticated requests to one context's server. A context that cannot be used fails each request, not this call. */
export function createTransport(context: KubeContext, options: TransportOptions): Transport {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const credentials = createCredentials(context, options, closing.signal);
  const link: Link = { lastDataAt: Number.NEGATIVE_INFINITY, clockSkewMs: 0, validity: null };
  let inUse: Credential | undefined;
  let pool: { credential: Credential; tls: ConnectionOptions; agent: Promise<Agent> } | null = null;
  const agents = new Set<Agent>();

  /** Whatever silenced one connection has probably silenced the idle ones too. */
  function dropIdle(): void {
    for (const agent of agents) for (const socket of Object.values(agent.freeSockets).flat()) socket?.destroy();
  }

  function poolFor(credential: Credential): NonNullable<typeof pool> {
    const held = pool?.credential;
    if (pool && held?.ca === credential.ca && held.cert === credential.cert && held.key === credential.key) return pool;
    dropIdle();
    for (const agent of agents) if (Object.keys(agent.sockets).length === 0) agents.delete(agent);
    const tls = tlsOptions(context, credential);
    const agent = createAgent(context, options.env).then((created) => {
      agents.add(created);
      return created;
    });
    pool = { credential, tls, agent };
    return pool;
  }

  async function* noting(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of body) {
      link.lastDataAt = performance.now();
      yield chunk;
    }
  }

  async function attempt(server: URL, request: Request, credential: Credential): Promise<Answer> {
    const { tls, agent: pending } = poolFor(credential);
    const agent = await pending;
    if (closing.signal.aborted) throw aborted();
    const local = isLoopback(server);
    // Like kubectl, never send a credential in the clear; on loopback it goes nowhere else.
    const authorization = server.protocol === 'https:' || local ? credential.authorization : null;
    const headers = {
      'user-agent': 'headway',
      ...(!local && !context.cluster['disable-compression'] && { 'accept-encoding': 'gzip' }),
      ...(authorization && { authorization }),
      ...impersonationHeaders(context.user, request.impersonate),
      ...request.headers,
    };
    const path = server.pathname.replace(/\/+$/, '') + request.path + queryString(request.query);
    const target = { protocol: server.protocol, host: hostOf(server), port: server.port || undefined, path };
    return exchange(
      { ...tls, ...target, agent, headers, method: request.method, lookup: options.lookup },
      request.body === undefined ? undefined : Buffer.from(JSON.stringify(request.body)),
      { timeoutMs: request.timeoutMs ?? DEFAULT_TIMEOUT_MS, signal: request.signal, onTimeout: dropIdle },
    );
  }

  async function send(request: Request, mayRenew: boolean): Promise<Answer> {
    if (closing.signal.aborted) throw aborted();
    const server = serverUrl(context);
    const credential = await credentials.current();
    if (credential !== inUse && !renewsItself(context.user)) link.validity = validityOf(credential);
    inUse = credential;
    const answer = await attempt(server, request, credential).catch((error) => {
      if (asKubeError(error).reason !== STALE_CONNECTION || request.method === 'POST') throw error;
      dropIdle();
      return attempt(server, request, credential);
    });
    link.clockSkewMs = Date.parse(answer.headers.date ?? '') - Date.now() || 0;
    if (answer.status < 300 || answer.status === 304) return { ...answer, body: noting(answer.body) };
    const error = await failureOf(answer, credential);
    if (error.status !== 401) throw error;
    if (mayRenew && (await credentials.renew(credential))) return send(request, false);
    throw new KubeError(401, 'Unauthorized', describeRefusal(credential));
  }

  return {
    link,
    send: (request) => send(request, true).catch((error) => Promise.reject(asKubeError(error))),
    close() {
      closing.abort();
      for (const agent of agents) agent.destroy();
    },
  };
}
