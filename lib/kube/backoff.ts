import { setTimeout as sleep } from 'node:timers/promises';

export interface BackoffTimings {
  minBackoffMs: number;
  maxBackoffMs: number;
}

const MAX_RETRY_AFTER_S = 300;

/** Exponential, with jitter so that clients do not return together, and never sooner than the server asked. */
export function backoffMs(failures: number, timings: BackoffTimings, retryAfter: number | null = null): number {
  const ceiling = Math.min(timings.maxBackoffMs, timings.minBackoffMs * 2 ** (failures - 1));
  const asked = Math.min(retryAfter ?? 0, MAX_RETRY_AFTER_S) * 1000;
  return Math.max(asked, ceiling / 2) + (Math.random() * ceiling) / 2;
}

/** Ends early, without an error, when the signal aborts. */
export const pause = (ms: number, signal?: AbortSignal): Promise<void> =>
  sleep(ms, undefined, { signal }).catch(() => {});
