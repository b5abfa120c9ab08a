import { expect, test } from 'vitest';
import { changesIn } from '../../flux/run-event';
import { Moves } from './recreated-by-move';

const CLAIM = 'PersistentVolumeClaim/shop/data';

/** Each step is `namespace/name`, the second of its Event, and what it did to the claim. */
function rowsOf(...steps: [string, number, string][]): string[] {
  const moves = new Moves();
  return steps.flatMap(([id, second, action]) => {
    const [namespace, name] = id.split('/');
    const ref = { cluster: 'folly', kind: 'Kustomization', namespace, name };
    const changes = changesIn('folly', `${CLAIM} ${action}`);
    const rows = moves.note({ ref, uid: id, at: second * 1000, firstAt: 0, count: 1, changes, endsRun: false });
    return rows.map((row) => `${row.ref.name}: ${row.message.split(',')[0]}`);
  });
}

test('a prune and a creation by another Kustomization are a row on each, in either order of their Events', () => {
  const what = 'PersistentVolumeClaim shop/data was pruned by Kustomization ns/a and recreated by Kustomization ns/b';
  expect(rowsOf(['ns/a', 0, 'deleted'], ['ns/b', 600, 'created'])).toEqual([`a: ${what}`, `b: ${what}`]);
  expect(rowsOf(['ns/b', 0, 'created'], ['ns/a', 1, 'deleted'])).toEqual([`a: ${what}`, `b: ${what}`]);
});

test('a row does not name a Kustomization of another namespace', () => {
  const [first, second] = rowsOf(['one/a', 0, 'deleted'], ['two/b', 1, 'created']);
  expect([first.includes('two/b'), second.includes('one/a')]).toEqual([false, false]);
});

test('a safe move, a revert and a later prune are no such move', () => {
  expect(rowsOf(['ns/a', 0, 'created'], ['ns/b', 5, 'configured'], ['ns/a', 6, 'skipped'])).toEqual([]);
  expect(rowsOf(['ns/a', 0, 'deleted'], ['ns/a', 5, 'created'])).toEqual([]);
  expect(rowsOf(['ns/a', 0, 'created'], ['ns/b', 600, 'deleted'])).toEqual([]);
});
