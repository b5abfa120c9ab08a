import { afterAll, beforeAll, describe } from 'vitest';
import { type DeletionLab, startDeletionLab } from '../support/deletion-lab';
import { clusterWideCases } from './deletion/cluster-wide';
import { fluxCases } from './deletion/flux';
import { kubernetesCases } from './deletion/kubernetes';
import { leftoverCases } from './deletion/leftovers';

let rig: DeletionLab;
beforeAll(async () => {
  rig = await startDeletionLab();
});
afterAll(() => rig?.stop());

// Each waits on real controllers, in a namespace of its own, so they share the time.
// `expect.poll` loses track of its test among concurrent ones, so these wait with `vi.waitFor`.
describe.concurrent('deletion', () => {
  kubernetesCases(() => rig);
  fluxCases(() => rig);
  leftoverCases(() => rig);
});

describe('deletion, with a fault of the whole cluster', () => clusterWideCases(() => rig));
