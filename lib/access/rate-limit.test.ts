import { expect, test } from 'vitest';
import { RateLimit } from './rate-limit';

test('each key has its burst, then its rate, and never saves up more than the burst', () => {
  let now = 0;
  const limit = new RateLimit({ what: 'actions', burst: 2, perMinute: 6 }, () => now);
  const take = () => limit.take('a');
  take();
  take();
  expect(take).toThrow('Too many actions; try again in 10 s.');
  limit.take('b');

  now = 4000;
  expect(take).toThrow('in 6 s');
  now = 10_001;
  take();
  now = 3_600_000;
  take();
  take();
  expect(take).toThrow(expect.objectContaining({ status: 429, headers: { 'retry-after': '10' } }));
});
