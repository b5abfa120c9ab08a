import { record, text } from '../../formats/json';
import type { Connection } from '../../kube/connect';
import { asKubeError, type KubeError } from '../../kube/error';

/** The UID is null where kube-system may not be read. */
export type Heartbeat = { uid: string | null } | { error: KubeError };

/** An answer about the request, not about the server or the credentials. */
const ALIVE = new Set([403, 404, 429]);
const WORTH_REPEATING = /^(Timeout|StaleConnection|ECONNRESET|EPIPE|ETIMEDOUT|EAI_AGAIN)$/;

/** Reading kube-system proves the server, its etcd and our credentials, and tells which cluster this is. */
export async function heartbeat(
  { client, link }: Connection,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Heartbeat> {
  for (let attempt = 1; ; attempt++) {
    const startedAt = performance.now();
    try {
      const namespace = await client.get('/api/v1/namespaces/kube-system', { metadataOnly: true, timeoutMs, signal });
      return { uid: text(record(namespace.metadata).uid) };
    } catch (cause) {
      const error = asKubeError(cause);
      // On a slow link the heartbeat may queue behind a list that is still arriving.
      const busy = error.reason === 'Timeout' && link.lastDataAt > startedAt + timeoutMs / 2;
      if (ALIVE.has(error.status) || busy) return { uid: null };
      if (attempt > 1 || !(error.status >= 500 || WORTH_REPEATING.test(error.reason))) return { error };
    }
  }
}
