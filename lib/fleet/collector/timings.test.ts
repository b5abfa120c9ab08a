import { expect, it } from 'vitest';
import { COLLECTOR_TIMINGS as timings } from './timings';

it('marks a hung server, or a kind that is not heard from, within 30 s', () => {
  expect(timings.heartbeatMs + 2 * timings.heartbeatTimeoutMs).toBeLessThan(30_000);
  expect(timings.staleAfterMs + timings.tickMs).toBeLessThan(30_000);
});

it('replaces a half-open watch before its siblingsd counts as stale', () => {
  expect(timings.watchSeconds * 1000 + timings.watchGraceMs + timings.settleMs).toBeLessThan(timings.staleAfterMs);
});
