import { expect, it } from 'vitest';
import type { HistoryItem } from '../../api/history';
import { refTo } from '../../fleet/test-fleet';
import { clusterRef } from '../../flux/ref';
import { titleOf } from './feed-title';

it.each([
  [null, '2026-03-01T00:00:00Z', 'was found failing'],
  [null, '2026-03-05T00:00:00Z', 'failed'],
  ['ready', '2026-03-01T00:00:00Z', 'failed'],
])('after %s, a failure since %s reads "%s"', (previous, since, words) => {
  const item = { ...refTo('apps'), type: 'change', at: '2026-03-05T00:00:01Z', previous, since } as HistoryItem;
  expect(titleOf('failed', item, 1)).toBe(`Kustomization flux-system/apps ${words}`);
});

it("does not count a rollout's clusters as objects", () => {
  const item = { ...clusterRef('folly'), type: 'action', actor: 'oncall', action: { verb: 'rollout' } } as HistoryItem;
  expect(titleOf('action', item, 2)).toBe('oncall asked for a rollout');
});
