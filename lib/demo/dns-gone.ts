import type { LookupFunction, Socket } from 'node:net';
import type { ApiServer } from './api-server/server';

/** A reserved name that no resolver knows. */
export const VANISHING_HOST = 'offsite.k8s.example.invalid';

const SYNCED_WHEN_WATCHING = ['gitrepositories', 'helmcharts', 'helmreleases', 'helmrepositories', 'kustomizations'];
const GRACE_MS = 1500;

/**
 * A resolver for which the cluster's name leads to loopback until a client has synced with it. Then the name is gone
 * and the cluster's connections drop. It knows no other name, and never asks real DNS.
 */
export function vanishAfterSync(server: ApiServer, cluster: string): LookupFunction {
  const unwatched = new Set(SYNCED_WHEN_WATCHING);
  const sockets = new Set<Socket>();
  let gone = false;

  server.onRequest((name, { url = '', socket }) => {
    if (name !== cluster) return;
    if (gone) socket.destroy();
    sockets.add(socket);
    const watched = /\/(\w+)\?(.*&)?watch=/.exec(url)?.[1] ?? '';
    if (!unwatched.delete(watched) || unwatched.size > 0) return;
    setTimeout(() => {
      gone = true;
      for (const each of sockets) each.destroy();
    }, GRACE_MS).unref();
  });

  return (hostname, options, callback) =>
    setImmediate(() => {
      if (gone || hostname !== VANISHING_HOST) {
        const details = { code: 'ENOTFOUND', syscall: 'getaddrinfo', hostname };
        callback(Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), details), '');
      } else if (options.all) callback(null, [{ address: '127.0.0.1', family: 4 }]);
      else callback(null, '127.0.0.1', 4);
    });
}
