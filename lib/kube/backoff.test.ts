import { expect, it } from 'vitest';
import { backoffMs } from './backoff';

it.each([
  [1, null, 50, 100],
  [3, null, 200, 400],
  [5000, null, 500, 1000],
  [1, 7, 7000, 7050],
])('after %i failures and Retry-After %s, waits from %i to %i ms, with jitter', (failures, asked, least, most) => {
  const waits = Array.from({ length: 50 }, () => backoffMs(failures, { minBackoffMs: 100, maxBackoffMs: 1000 }, asked));
  expect(Math.min(...waits)).toBeGreaterThanOrEqual(least);
  expect(Math.max(...waits)).toBeLessThanOrEqual(most);
  expect(new Set(waits).size).toBeGreaterThan(1);
});
