import https from 'node:https';
import { text } from 'node:stream/consumers';

export interface Endpoint {
  server: string;
  token: string;
  /** PEM. */
  ca: string;
}

/** Sends JSON (or YAML, as a string) and returns the parsed answer. PATCH is a merge patch. Rejects unless 2xx. */
export type AdminRequest = <T = unknown>(method: string, path: string, body?: unknown) => Promise<T>;

/** The lab's own way to its servers, so that tests have a second opinion on the product's client. */
export function adminRequest({ server, token, ca }: Endpoint): AdminRequest {
  const agent = new https.Agent({ ca, keepAlive: true });
  return <T>(method: string, path: string, body?: unknown): Promise<T> =>
    new Promise<T>((resolve, reject) => {
      const type = typeof body === 'string' ? 'yaml' : method === 'PATCH' ? 'merge-patch+json' : 'json';
      const payload = typeof body === 'string' ? body : (JSON.stringify(body) ?? '');
      const headers = {
        authorization: `Bearer ${token}`,
        'content-type': `application/${type}`,
        'content-length': Buffer.byteLength(payload),
      };
      const signal = AbortSignal.timeout(60_000);
      const request = https.request(server + path, { method, agent, headers, signal }, (response) => {
        const status = response.statusCode ?? 0;
        text(response)
          .then((answer) => {
            if (status >= 300) throw Object.assign(new Error(`${method} ${path}: ${status} ${answer}`), { status });
            return response.headers['content-type']?.includes('json') ? JSON.parse(answer) : answer;
          })
          .then(resolve, reject);
      });
      request.on('error', reject).end(payload);
    });
}
