import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import https from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Endpoint } from './admin-request';
import { type Certificate, issueCertificate } from './certificates';

export interface ProxiedRequest {
  /** A rule may change it before it is forwarded. */
  url: URL;
  watch: boolean;
  authorization: string | undefined;
  /** By `performance.now()`. */
  at: number;
}

export interface Fault {
  /** Answers in the server's place. */
  answer?: { status: number; headers?: Record<string, string>; body?: string };
  /** Forwards only after this. */
  after?: Promise<unknown>;
  /** Where to cut the connection inside a piece of the answer, or -1 to let the piece pass. */
  cutAt?(piece: Buffer): number;
  /** Sends the headers and nothing after them. */
  withhold?: boolean;
  bytesPerSecond?: number;
  /** Moves the Date header. */
  clockSkewMs?: number;
}

export interface FaultProxy {
  server: string;
  requests: ProxiedRequest[];
  /** Decides for each later request. */
  inject(rule: (request: ProxiedRequest) => Fault | undefined | false): void;
  /** The open connections stay open and carry nothing more, as after a NAT forgot them. New ones work. */
  halfOpen(which?: 'all' | 'watches'): void;
  /** Resets the open connections. */
  cut(): void;
  /** Ends injection. Half-open connections stay dead. */
  heal(): void;
  stop(): Promise<void>;
}

const SLICES_PER_SECOND = 20;

/** Stands in front of a lab API server, on loopback, with a certificate from the same authority. */
export async function startFaultProxy(upstream: Endpoint, authority: Certificate): Promise<FaultProxy> {
  const agent = new https.Agent({ ca: upstream.ca, keepAlive: true });
  const sockets = new Set<Socket>();
  const watching = new WeakSet<Socket>();
  const dead = new WeakSet<Socket>();
  const requests: ProxiedRequest[] = [];
  let rule: Parameters<FaultProxy['inject']>[0] = () => undefined;

  async function write(response: ServerResponse, piece: Buffer, bytesPerSecond?: number): Promise<void> {
    if (!bytesPerSecond) return void response.write(piece);
    const size = Math.ceil(bytesPerSecond / SLICES_PER_SECOND);
    for (let at = 0; at < piece.length && !response.destroyed; at += size) {
      const slice = piece.subarray(at, at + size);
      response.write(slice);
      await sleep((slice.length / bytesPerSecond) * 1000);
    }
  }

  async function relay(request: IncomingMessage, response: ServerResponse, url: URL, fault: Fault): Promise<void> {
    const { socket, method, headers } = request;
    const forwarded = https.request(url, { method, headers, agent });
    response.on('close', () => response.writableEnded || forwarded.destroy());
    request.pipe(forwarded).on('error', () => dead.has(socket) || socket.destroy());
    const [answer] = (await once(forwarded, 'response')) as [IncomingMessage];
    const date = new Date(Date.now() + (fault.clockSkewMs ?? 0)).toUTCString();
    if (!dead.has(socket)) response.writeHead(answer.statusCode ?? 502, { ...answer.headers, date }).flushHeaders();
    if (fault.withhold) dead.add(socket);
    for await (const piece of answer as AsyncIterable<Buffer>) {
      if (dead.has(socket)) continue;
      const cut = fault.cutAt?.(piece) ?? -1;
      if (cut >= 0) return void response.write(piece.subarray(0, cut), () => socket.destroy());
      await write(response, piece, fault.bytesPerSecond);
    }
    if (!dead.has(socket)) response.end();
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (dead.has(request.socket)) return;
    const url = new URL(upstream.server + request.url);
    const { authorization } = request.headers;
    const seen = { url, authorization, watch: url.searchParams.has('watch'), at: performance.now() };
    requests.push(seen);
    if (seen.watch) watching.add(request.socket);
    else watching.delete(request.socket);
    const fault = rule(seen) || {};
    if (fault.answer) return void response.writeHead(fault.answer.status, fault.answer.headers).end(fault.answer.body);
    await fault.after;
    await relay(request, response, url, fault);
  }

  const { cert, key } = issueCertificate({ commonName: 'fault-proxy', hosts: ['127.0.0.1'], issuer: authority });
  const server = https.createServer({ cert, key, keepAliveTimeout: 0 }, (request, response) => {
    const { socket } = request;
    handle(request, response).catch(() => dead.has(socket) || socket.destroy());
  });
  server.on('secureConnection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    server: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    inject(next) {
      rule = next;
    },
    halfOpen(which = 'all') {
      for (const socket of sockets) if (which === 'all' || watching.has(socket)) dead.add(socket);
    },
    cut: () => server.closeAllConnections(),
    heal() {
      rule = () => undefined;
    },
    async stop() {
      server.close().closeAllConnections();
      agent.destroy();
      await once(server, 'close');
    },
  };
}
