import { afterEach, expect, test, vi } from 'vitest';
import { createScanQueue, intervalAfter } from './scan-schedule';

afterEach(() => vi.useRealTimers());

test('only a costly scan lengthens the interval, and never past a quarter of an hour', () => {
  expect([300, 3000, 11_000, 600_000].map((ms) => intervalAfter(ms, 60_000))).toEqual([
    60_000, 60_000, 300_000, 900_000,
  ]);
  expect(intervalAfter(600_000, 3_600_000)).toBe(3_600_000);
});

test('a hundred clusters are scanned three at a time, and frozen ones do not hold up the rest', async () => {
  vi.useFakeTimers();
  const queue = createScanQueue();
  let [running, most, done] = [0, 0, 0];
  for (let n = 0; n < 3; n++) void queue(() => new Promise(() => {}));
  for (let n = 0; n < 100; n++) {
    void queue(async () => {
      most = Math.max(most, ++running);
      await new Promise((resolve) => setTimeout(resolve, 200));
      running--;
      done++;
    });
  }
  await vi.advanceTimersByTimeAsync(15_000);
  expect([most, done]).toEqual([3, 100]);
});
