import { expect, test } from 'vitest';
import { MAX_SERIES, MetricSet, type Sample } from './metric-set';

test('a metric of single objects is cut at its bound, and says by how much', async () => {
  const metrics = new MetricSet();
  metrics.boundedGauge(
    'many',
    'Many.',
    Array.from({ length: MAX_SERIES + 7 }, (_, i): Sample => [{ name: `n${i}` }, i]),
  );
  const text = await metrics.print();
  expect(text.match(/^many{/gm)).toHaveLength(MAX_SERIES);
  expect(text).toContain('headway_series_omitted{metric="many"} 7');
});

test('what is unknown is left out and not given as zero, and a name stays inside its label', async () => {
  const metrics = new MetricSet();
  metrics.gauge('none', 'None.', []);
  metrics.gauge('age', 'Age.', [
    [{ cluster: 'silent' }, null],
    [{ cluster: 'a"} 0\nb' }, 1],
  ]);
  expect((await metrics.print()).match(/^\w.*/gm)).toEqual(['age{cluster="a\\"} 0\\nb"} 1']);
});
