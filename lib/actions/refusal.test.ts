import { expect, test } from 'vitest';
import { ALLOWED, type Viewer } from '../access/viewer';
import { objectOf, refTo, testFleet } from '../fleet/test-fleet';
import { refusalOf } from './refusal';

const viewer = { may: async () => ALLOWED } as unknown as Viewer;

test('suspending an oci HelmRepository is refused with its releases, and resuming one is not', async () => {
  const { fleet, put } = testFleet();
  const chart = { spec: { chart: 'web', sourceRef: { kind: 'HelmRepository', name: 'charts' } } };
  const refusal = async (action: 'suspend' | 'resume', spec: Record<string, unknown>) => {
    put(objectOf('HelmRepository', 'charts', { spec }), objectOf('HelmRelease', 'web', { spec: { chart } }));
    const entry = fleet.view.get(refTo('charts', 'HelmRepository'));
    return (await refusalOf(fleet.view, viewer, entry, { action }))?.message;
  };
  expect(await refusal('suspend', { type: 'oci' })).toMatch(
    /freeze nothing.*Suspend HelmRelease flux-system\/web instead/,
  );
  expect(await refusal('resume', { type: 'oci', suspend: true })).toBeUndefined();
  expect(await refusal('suspend', {})).toBeUndefined();
});
