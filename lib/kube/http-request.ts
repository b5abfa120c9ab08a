import http from 'node:http';
import https from 'node:https';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { asKubeError, KubeError } from './error';

export interface Answer {
  status: number;
  headers: http.IncomingHttpHeaders;
  /** Must be read, at least until a `break`, to free the connection. */
  body: AsyncIterable<Buffer>;
}

interface Limits {
  /** The longest wait for the next bytes. */
  timeoutMs: number;
  signal?: AbortSignal;
  onTimeout(): void;
}

/** The server had closed a pooled connection before we sent on it. */
export const STALE_CONNECTION = 'StaleConnection';

export const aborted = (): KubeError => new KubeError(0, 'Aborted', 'the request was cancelled');

/** One HTTP request, whose every failure is a `KubeError`. */
export async function exchange(
  options: https.RequestOptions,
  payload: Buffer | undefined,
  { timeoutMs, signal, onTimeout }: Limits,
): Promise<Answer> {
  if (signal?.aborted) throw aborted();
  const request = (options.protocol === 'https:' ? https : http).request(options);
  let refuse: (error: KubeError) => void = () => {};
  const answered = new Promise<http.IncomingMessage>((resolve, reject) => {
    refuse = reject;
    request.on('response', resolve);
  });
  let ending: KubeError | null = null;
  let waits = 0;
  let timer: NodeJS.Timeout | undefined;

  function end(error: KubeError): void {
    ending = error;
    request.destroy();
    refuse(error);
  }
  function expire(wait: number): void {
    if (wait !== waits) return;
    onTimeout();
    end(new KubeError(0, 'Timeout', `no answer within ${timeoutMs / 1000} s`));
  }
  // Timers run before sockets are read, so after a blocked event loop the answer may already be here.
  const startWaiting = (): void => {
    timer = setTimeout((wait: number) => setImmediate(expire, wait), timeoutMs, waits);
  };
  function stopWaiting(): void {
    waits++;
    clearTimeout(timer);
  }
  const onAbort = (): void => end(aborted());
  function release(): void {
    stopWaiting();
    signal?.removeEventListener('abort', onAbort);
  }

  async function* read(response: http.IncomingMessage): AsyncGenerator<Buffer> {
    const gzipped = response.headers['content-encoding'] === 'gzip';
    const stream: Readable = gzipped ? pipeline(response, createGunzip({ chunkSize: 2 ** 16 }), () => {}) : response;
    try {
      startWaiting();
      for await (const chunk of stream) {
        stopWaiting();
        yield chunk;
        startWaiting();
      }
      if (ending) throw ending;
    } catch (error) {
      throw ending ?? new KubeError(0, asKubeError(error).reason, 'the connection was cut during the answer');
    } finally {
      release();
    }
  }

  signal?.addEventListener('abort', onAbort);
  startWaiting();
  request.on('error', (cause) => {
    const error = asKubeError(cause);
    const stale = request.reusedSocket && ['ECONNRESET', 'EPIPE'].includes(error.reason);
    refuse(stale ? new KubeError(0, STALE_CONNECTION, 'the server closed the connection') : error);
  });
  request.end(payload);
  try {
    const response = await answered;
    stopWaiting();
    return { status: response.statusCode ?? 0, headers: response.headers, body: read(response) };
  } catch (error) {
    release();
    throw error;
  }
}
