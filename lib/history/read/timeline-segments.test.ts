import { expect, it } from 'vitest';
import { marksOf, type Step, segmentsOf } from './timeline-segments';

const range = { from: 0, to: 10_000_000 };
const step = (at: number, status: Step['status']): Step => ({ at, status, reason: null, revision: null });

it('leaves a hole where the object did not exist', () => {
  const segments = segmentsOf([step(-5, 'ready'), step(10, 'ready'), step(20, null), step(30, 'ready')], range);
  expect(segments.map(({ from, to }) => [Date.parse(from), Date.parse(to)])).toEqual([
    [0, 20],
    [30, range.to],
  ]);
});

it('bounds a crowded lane without losing its one short failure', () => {
  const steps = Array.from({ length: 10_000 }, (_, i) =>
    step(i * 1000, i === 5001 ? 'failed' : i % 2 ? 'reconciling' : 'ready'),
  );
  const segments = segmentsOf(steps, range);
  expect(segments.length).toBeLessThanOrEqual(600);
  const failed = segments.filter(({ status }) => status === 'failed');
  expect(failed).toHaveLength(1);
  expect(Date.parse(failed[0]?.from ?? '')).toBeLessThanOrEqual(5_001_000);
  expect(Date.parse(failed[0]?.to ?? '')).toBeGreaterThan(5_001_000);
  expect(segments.slice(1).map(({ from }) => from)).toEqual(segments.slice(0, -1).map(({ to }) => to));
});

it('counts every mark that it merges', () => {
  const marks = marksOf(
    'revision',
    Array.from({ length: 5000 }, (_, i) => ({ at: i * 2000, label: `v${i}` })),
    range,
  );
  expect(marks.length).toBeLessThanOrEqual(151);
  expect(marks.reduce((sum, { count }) => sum + count, 0)).toBe(5000);
});
