import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../../errors/user-error';
import { ApiError } from '../cluster';
import { Pager, statusOf } from './reads';
import { type Hosted, noSuchPath, route, sendJson } from './routes';

export interface ApiServer {
  /** Every cluster shares one port, each under a path of its own. */
  urlOf(cluster: string, host?: string): string;
  /** Hears of each request before it is answered. */
  onRequest(listener: (cluster: string, request: http.IncomingMessage) => void): void;
  stop(): Promise<void>;
}

const LOOPBACK = '127.0.0.1';

export async function startApiServer(clusters: Hosted[]): Promise<ApiServer> {
  const byName = new Map(clusters.map((hosted) => [hosted.cluster.name, hosted]));
  const listeners: Parameters<ApiServer['onRequest']>[0][] = [];
  const pager = new Pager();

  const server = http.createServer({ keepAliveTimeout: 90_000, noDelay: true }, async (request, response) => {
    // Node's own header ignores a clock that a test has set.
    response.setHeader('date', new Date().toUTCString());
    try {
      const url = new URL(request.url ?? '/', `http://${LOOPBACK}`);
      const [prefix, name = '', ...segments] = url.pathname.split('/').filter(Boolean).map(decodeURIComponent);
      const hosted = prefix === 'clusters' && byName.get(name);
      if (!hosted) throw noSuchPath();
      for (const listener of listeners) listener(name, request);
      await route({ ...hosted, request, response, segments, query: url.searchParams, pager });
    } catch (error) {
      const refusal = error instanceof ApiError ? error : new ApiError(500, 'InternalError', messageOf(error));
      if (response.headersSent) response.destroy();
      else sendJson(response, refusal.code, statusOf(refusal));
    }
  });
  await once(server.listen({ port: 0, host: LOOPBACK, backlog: 4096 }), 'listening');
  const { port } = server.address() as AddressInfo;

  return {
    urlOf: (cluster, host = LOOPBACK) => `http://${host}:${port}/clusters/${encodeURIComponent(cluster)}`,
    onRequest: (listener) => void listeners.push(listener),
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
