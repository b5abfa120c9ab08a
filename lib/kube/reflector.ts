import { type JsonObject, record, text } from '../formats/json';
import { type BackoffTimings, backoffMs, pause } from './backoff';
import type { KubeClient, SelectOptions } from './client';
import { asKubeError, hasStatus, type KubeError } from './error';

export interface ReflectorTimings extends BackoffTimings {
  /** Watches are short because a half-open socket gives no signal: one that outstays this is known to be dead. */
  watchSeconds: number;
  watchGraceMs: number;
  /** An accepted watch that stays silent this long has nothing to catch up on. */
  settleMs: number;
  pollMs: number;
  requestTimeoutMs: number;
  /** A permission is seldom granted soon, and each refusal is a line in the audit log. */
  forbiddenBackoffMs: number;
}

export const REFLECTOR_TIMINGS: ReflectorTimings = {
  watchSeconds: 16,
  watchGraceMs: 4000,
  settleMs: 500,
  pollMs: 10_000,
  requestTimeoutMs: 30_000,
  minBackoffMs: 500,
  maxBackoffMs: 10_000,
  forbiddenBackoffMs: 120_000,
};

export interface ReflectorOptions<T> extends Pick<SelectOptions, 'labelSelector' | 'fieldSelector' | 'metadataOnly'> {
  client: KubeClient;
  path: string;
  pageSize?: number;
  timings?: Partial<ReflectorTimings>;
  /** Runs page by page, so that raw objects are never all held at once. Null leaves an object out. */
  convert(raw: JsonObject): T | null;
  /** A complete list: whatever is not in it is gone. */
  onList(items: T[]): void;
  onUpsert(item: T): void;
  onDelete(item: T): void;
  /** The reflector retries whatever failed; stop it here if that is pointless. */
  onError?(error: KubeError): void;
  /** `polling` changed, or `error` was cleared. */
  onState?(): void;
}

export interface Reflector {
  /** Watch is forbidden, so it lists again and again. */
  readonly polling: boolean;
  /** The last failure, until it has caught up again. */
  readonly error: KubeError | null;
  /** When what it reported was last known to be current, by `performance.now()`; null before the first list. */
  readonly currentAt: number | null;
  /** How far what it reported reaches; 0 before the first list. */
  readonly version: number;
  /** No callback runs after this. */
  stop(): void;
}

const POLLS_PER_WATCH_ATTEMPT = 30;

/**
 * Besides an expired version: a server that was down may be back with other data, whatever silenced one watch may
 * silence the next, and an event too large to read would come again.
 */
const needsList = ({ status, reason }: KubeError): boolean =>
  [404, 410, 504].includes(status) || ['ECONNREFUSED', 'Timeout', 'TooLarge'].includes(reason);

/** Lists, then watches from that list, for good: it resumes after a cut, lists again on 410, and backs off. */
export function reflect<T>(options: ReflectorOptions<T>): Reflector {
  const { client, path, labelSelector, fieldSelector, metadataOnly, convert } = options;
  const timings = { ...REFLECTOR_TIMINGS, ...options.timings };
  const stopping = new AbortController();
  const { signal } = stopping;
  const select = { labelSelector, fieldSelector, metadataOnly, signal };
  const state = {
    polling: false,
    error: null as KubeError | null,
    currentAt: null as number | null,
    version: 0,
    stop: () => stopping.abort(),
  };
  /** Where to resume; null when only a list will do. */
  let resourceVersion: string | null = null;
  let failures = 0;
  let polls = 0;
  let unpaged = false;

  function caughtUp(polling: boolean, at = performance.now()): void {
    const changed = state.error !== null || state.polling !== polling;
    Object.assign(state, { polling, error: null, currentAt: at });
    if (changed && !signal.aborted) options.onState?.();
  }

  async function list(): Promise<string> {
    const startedAt = performance.now();
    const items: T[] = [];
    let listed = '';
    const paging = { pageSize: unpaged ? 0 : options.pageSize, timeoutMs: timings.requestTimeoutMs };
    try {
      for await (const page of client.list(path, { ...select, ...paging })) {
        for (const item of page.items.map(convert)) if (item !== null) items.push(item);
        listed = page.resourceVersion;
      }
    } catch (error) {
      // On a slow link every paged list might outlive its continue token.
      unpaged ||= hasStatus(error, 410);
      throw error;
    }
    signal.throwIfAborted();
    unpaged = false;
    Object.assign(state, { currentAt: startedAt, version: Number(listed) });
    options.onList(items);
    caughtUp(state.polling, startedAt);
    return listed;
  }

  async function watch(from: string): Promise<void> {
    const startedAt = performance.now();
    // Watches that began together would otherwise all be renewed together, for good.
    const timeoutSeconds = Math.ceil(timings.watchSeconds * (1 - Math.random() / 4));
    let settling: NodeJS.Timeout | undefined;
    const events = client.watch(path, {
      ...select,
      resourceVersion: from,
      timeoutSeconds,
      timeoutMs: timeoutSeconds * 1000 + timings.watchGraceMs,
      onOpen() {
        settling = setTimeout(() => {
          failures = 0;
          caughtUp(false, startedAt);
        }, timings.settleMs);
      },
      onData: () => clearTimeout(settling),
    });
    try {
      for await (const { type, object } of events) {
        signal.throwIfAborted();
        const item = type === 'BOOKMARK' ? null : convert(object);
        if (item !== null) (type === 'DELETED' ? options.onDelete : options.onUpsert)(item);
        resourceVersion = text(record(object.metadata).resourceVersion) ?? resourceVersion;
        state.version = Number(resourceVersion);
        failures = 0;
        caughtUp(false);
      }
    } finally {
      clearTimeout(settling);
    }
    // A proxy that ends every watch at once proves nothing, and must not cause a busy loop.
    if (performance.now() - startedAt < timings.settleMs) return pause(backoffMs(++failures, timings), signal);
    failures = 0;
    caughtUp(false);
  }

  async function follow(): Promise<void> {
    resourceVersion ??= await list();
    if (!state.polling || ++polls % POLLS_PER_WATCH_ATTEMPT === 0) {
      try {
        return await watch(resourceVersion);
      } catch (error) {
        if (!hasStatus(error, 403, 405)) throw error;
      }
      state.polling = true;
      options.onState?.();
    }
    failures = 0;
    resourceVersion = null;
    await pause(timings.pollMs, signal);
  }

  async function recover(error: KubeError): Promise<void> {
    const routine = error.status === 410 || (error.reason === 'Timeout' && resourceVersion !== null);
    if (needsList(error)) resourceVersion = null;
    if (++failures === 1 && routine) return;
    state.error = error;
    options.onError?.(error);
    const maxBackoffMs = error.status === 403 ? timings.forbiddenBackoffMs : timings.maxBackoffMs;
    await pause(backoffMs(failures, { ...timings, maxBackoffMs }, error.retryAfter), signal);
  }

  void (async () => {
    while (!signal.aborted) {
      await follow().catch((error) => (signal.aborted ? undefined : recover(asKubeError(error))));
    }
  })();
  return state;
}
