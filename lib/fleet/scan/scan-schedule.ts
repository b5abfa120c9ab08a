/** How often clusters are scanned, and how many at once. */
import pLimit from 'p-limit';

const CONCURRENT_SCANS = 3;
/** A scan that takes longer is waiting on its cluster, and must not keep the others waiting. */
const SLOT_MS = 5000;
/** So much costs nothing worth saving. */
const FREE_MS = 1000;
const REST_PER_WORK = 30;
const MAX_INTERVAL_MS = 15 * 60_000;

export const intervalAfter = (durationMs: number, configuredMs: number): number =>
  Math.max(configuredMs, Math.min(MAX_INTERVAL_MS, (durationMs - FREE_MS) * REST_PER_WORK));

/** Up to a fifth early, so that clusters that began together drift apart. */
export const staggered = (ms: number): number => ms * (1 - Math.random() / 5);

export type ScanQueue = <T>(work: () => Promise<T>) => Promise<T>;

/** A queue for the scans of all clusters. */
export function createScanQueue(): ScanQueue {
  const limit = pLimit(CONCURRENT_SCANS);
  return (work) =>
    new Promise((resolve) => {
      void limit(
        () =>
          new Promise<void>((release) => {
            const timer = setTimeout(release, SLOT_MS).unref();
            const result = work();
            resolve(result);
            const end = (): void => {
              clearTimeout(timer);
              release();
            };
            result.then(end, end);
          }),
      );
    });
}
