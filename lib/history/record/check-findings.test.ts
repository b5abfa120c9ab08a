import { expect, test } from 'vitest';
import { objectOf, testFleet } from '../../fleet/test-fleet';
import { newFindings } from './check-findings';

test('a finding is a row when it appears, and names no other object', () => {
  const { fleet, put } = testFleet();
  const rows: string[] = [];
  fleet.subscribe((batch) =>
    rows.push(...newFindings(batch).map(({ ref, reason, message }) => `${ref.name} ${reason} ${message}`)),
  );
  const listing = (name: string, lastHandledReconcileAt = '') =>
    objectOf('Kustomization', name, {
      status: { inventory: { entries: [{ id: 'shop_web__Service' }] }, lastHandledReconcileAt },
    });
  put(listing('a'));
  put(listing('b'));
  put(listing('b', 'again'));
  expect(rows.sort()).toEqual([
    'a shared-object An object has two owners.',
    'b shared-object An object has two owners.',
  ]);
});
