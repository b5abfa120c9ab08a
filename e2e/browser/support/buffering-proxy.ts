import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { pipeline } from 'node:stream';

/** A reverse proxy on loopback that passes on no answer until it has ended, as nginx may. */
export async function startBufferingProxy(target: string) {
  const server = createServer((incoming, response) => {
    const { method, headers } = incoming;
    const outgoing = request(target + incoming.url, { method, headers }, (answer) => {
      const chunks: Buffer[] = [];
      answer.on('data', (chunk) => chunks.push(chunk));
      answer.on('end', () => response.writeHead(answer.statusCode ?? 502, answer.headers).end(Buffer.concat(chunks)));
    });
    outgoing.on('error', () => response.destroy());
    response.on('close', () => outgoing.destroy());
    incoming.pipe(outgoing);
  });
  // Next's development pages do not start without their WebSocket.
  server.on('upgrade', ({ url, headers }, socket) => {
    const upstream = connect(Number(new URL(target).port), '127.0.0.1');
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${url} HTTP/1.1\r\n${lines.join('')}\r\n`);
    pipeline(socket, upstream, socket, () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop() {
      server.close().closeAllConnections();
    },
  };
}
