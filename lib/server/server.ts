import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { Logger } from 'pino';
import type { Gate } from '../access/gate';
import { foreignHost } from '../access/host-origin-check';
import { type Bridge, REQUEST_ID_HEADER } from '../api/page-bridge';
import { codeOf, messageOf, UserError } from '../errors/user-error';
import { HttpError } from '../http/errors';
import { type Incoming, Reply } from '../http/messages';
import { type Api, NOT_A_ROUTE } from './api';
import type { Pages } from './next-pages';
import { errorResponse, toResponse } from './response';

const LISTEN_ERRORS: Record<string, string> = {
  EADDRINUSE: 'the port is in use; choose another with --port',
  EACCES: 'the port needs privileges; choose another with --port',
  EADDRNOTAVAIL: 'this machine has no such address; check --host',
  ENOTFOUND: 'the name does not resolve; check --host',
};

/** Takes the port before anything else starts, so that a busy one is reported at once. */
export async function listen(host: string, port: number): Promise<{ server: Server; port: number }> {
  const starting = new HttpError(503, 'starting', 'Headway is starting.', { 'retry-after': '1' }).toReply();
  const server = createServer(
    { keepAliveTimeout: 65_000 },
    getRequestListener(() => toResponse(starting)),
  );
  try {
    await new Promise<void>((resolve, reject) => server.once('error', reject).listen(port, host, resolve));
  } catch (error) {
    throw new UserError(`cannot listen on ${host}:${port}: ${LISTEN_ERRORS[codeOf(error) ?? ''] ?? messageOf(error)}`);
  }
  return { server, port: (server.address() as AddressInfo).port };
}

const badTarget = (): HttpError =>
  new HttpError(400, 'bad-target', 'The request target must be a path, with no dot segment or backslash.');

/** For a request of which Hono cannot even make a URL. */
const malformed = (error: unknown): HttpError => (/host/i.test(messageOf(error)) ? foreignHost() : badTarget());

function urlOf(target: string): URL {
  // A gateway that exempts /s/ from sign-in may not resolve /s/../api as the URL parser would.
  if (!target.startsWith('/') || /\/(\.|%2e){1,2}(\/|$)|\\/i.test(target.split('?', 1)[0] ?? '')) throw badTarget();
  return new URL(`http://headway${target}`);
}

/** The API answers its routes; only pages and their files go through Next. */
export async function serve(server: Server, api: Api, gate: Gate, pages: Pages, log: Logger): Promise<void> {
  const rendering = new Map<string, Incoming>();
  const bridge: Bridge = async (requestId, path) => {
    const page = rendering.get(requestId);
    if (!page) return { status: 404, body: '{}' };
    const url = urlOf(path);
    const response = await api.fetch(new Request(url), { request: { ...page, method: 'GET', url } });
    return { status: response.status, body: await response.text() };
  };
  const renderer = pages.start(server, bridge);

  async function handle(fetchRequest: Request, incoming: IncomingMessage, outgoing: ServerResponse): Promise<Response> {
    const { method = 'GET', url = '/', headers, socket } = incoming;
    const request: Incoming = { method, url: urlOf(url), headers, peer: socket.remoteAddress ?? '' };
    gate.admit(request);
    const response = await api.fetch(fetchRequest, { request, outgoing });
    if (response.status !== NOT_A_ROUTE) return response;
    const page = await gate.page(request);
    if (page instanceof Reply) return toResponse(page, { request, outgoing });

    const requestId = randomUUID();
    rendering.set(requestId, { ...request, headers: { ...headers } });
    outgoing.once('close', () => rendering.delete(requestId));
    for (const [name, value] of Object.entries(page)) outgoing.setHeader(name, value);
    headers[REQUEST_ID_HEADER] = requestId;
    // Next reads its script nonce from this.
    headers['content-security-policy'] = String(page['content-security-policy'] ?? '');
    await (await renderer)(incoming, outgoing);
    return RESPONSE_ALREADY_SENT;
  }

  const listener = getRequestListener(
    (request, bindings) => {
      const { incoming, outgoing } = bindings as HttpBindings;
      return handle(request, incoming, outgoing).catch((error: unknown) => errorResponse(error, log, outgoing));
    },
    // `hostname` is for a probe that sends no Host.
    { hostname: 'headway', errorHandler: (error) => toResponse(malformed(error).toReply()) },
  );
  server.removeAllListeners('request').on('request', listener);
  await renderer;
}
