import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { Gate } from '../access/gate';
import { type Bridge, REQUEST_ID_HEADER } from '../api/bridge';
import { codeOf, messageOf, UserError } from '../errors/user-error';
import { HttpError } from '../http/errors';
import { type Incoming, Reply } from '../http/messages';
import { readJsonBody } from './body';
import type { PageHandler, Pages } from './pages';
import type { Router } from './router';

const GZIP_FROM_BYTES = 4096;
const compress = promisify(gzip);
/** Shared answers are compressed once. */
const compressed = new WeakMap<Reply, Promise<Buffer>>();

/** Takes the port before anything else starts, so that a busy one is reported at once. */
export async function listen(host: string, port: number): Promise<{ server: Server; port: number }> {
  const server = createServer({ keepAliveTimeout: 65_000 });
  try {
    await new Promise<void>((resolve, reject) => server.once('error', reject).listen(port, host, resolve));
  } catch (error) {
    const causes: Record<string, string> = {
      EADDRINUSE: 'the port is in use; choose another with --port',
      EACCES: 'the port needs privileges; choose another with --port',
      EADDRNOTAVAIL: 'this machine has no such address; check --host',
      ENOTFOUND: 'the name does not resolve; check --host',
    };
    throw new UserError(`cannot listen on ${host}:${port}: ${causes[codeOf(error) ?? ''] ?? messageOf(error)}`);
  }
  server.on('request', notYet);
  return { server, port: (server.address() as AddressInfo).port };
}

function notYet(request: IncomingMessage, response: ServerResponse): void {
  void send(
    request,
    response,
    new HttpError(503, 'starting', 'Headway is starting.', { 'retry-after': '1' }).toReply(),
  );
}

/** Routes are answered directly; only pages and their files go through Next. */
export async function serve(server: Server, router: Router, gate: Gate, pages: Pages): Promise<void> {
  const rendering = new Map<string, Incoming>();
  const bridge: Bridge = async (requestId, path) => {
    const page = rendering.get(requestId);
    const reply = page && (await router.answer({ ...page, method: 'GET', url: urlOf(path) }, async () => undefined));
    return reply && typeof reply.body === 'string'
      ? { status: reply.status, body: reply.body }
      : { status: 404, body: '{}' };
  };
  const renderer: Promise<PageHandler> = pages.start(server, bridge);

  const handle = async (raw: IncomingMessage, response: ServerResponse): Promise<void> => {
    const request: Incoming = {
      method: raw.method ?? 'GET',
      url: urlOf(raw.url ?? '/'),
      headers: raw.headers,
      peer: raw.socket.remoteAddress ?? '',
    };
    gate.admit(request);
    const outcome = (await router.answer(request, () => readJsonBody(raw))) ?? (await gate.page(request));
    if (outcome instanceof Reply) return send(raw, response, outcome);

    const requestId = randomUUID();
    rendering.set(requestId, { ...request, headers: { ...raw.headers } });
    response.once('close', () => rendering.delete(requestId));
    for (const [name, value] of Object.entries(outcome)) response.setHeader(name, value);
    raw.headers[REQUEST_ID_HEADER] = requestId;
    raw.headers['content-security-policy'] = String(outcome['content-security-policy'] ?? '');
    await (await renderer)(raw, response);
  };

  server.off('request', notYet).on('request', (raw, response) => {
    handle(raw, response).catch((error: unknown) => {
      const reply = router.failure(error);
      return response.headersSent ? void response.destroy() : send(raw, response, reply);
    });
  });
  await renderer;
}

function urlOf(target: string): URL {
  if (!target.startsWith('/')) throw new HttpError(400, 'bad-target', 'The request target must be a path.');
  // A gateway that exempts /s/ from sign-in may not resolve /s/../api as the URL parser would.
  if (/\/(\.|%2e){1,2}(\/|$)|\\/i.test(target.split('?', 1)[0] ?? '')) {
    throw new HttpError(400, 'bad-target', 'The path holds a dot segment or a backslash.');
  }
  return new URL(`http://headway${target}`);
}

async function send(request: IncomingMessage, response: ServerResponse, reply: Reply): Promise<void> {
  const headers = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff', ...reply.headers };
  const { body } = reply;
  if (typeof body === 'function') {
    response.writeHead(reply.status, headers);
    return request.method === 'HEAD' ? void response.end() : body(response);
  }
  if (body.length < GZIP_FROM_BYTES || !request.headers['accept-encoding']?.includes('gzip')) {
    return void response.writeHead(reply.status, headers).end(body);
  }
  const packed = compressed.get(reply) ?? compress(body, { level: 1 });
  compressed.set(reply, packed);
  const bytes = await packed;
  response.writeHead(reply.status, { ...headers, 'content-encoding': 'gzip', vary: 'accept-encoding' }).end(bytes);
}
