import { afterAll, beforeAll, describe } from 'vitest';
import { type DeletionRig, startDeletionRig } from '../support/deletion-rig';
import { clusterWideCases } from './deletion/cluster-wide';
import { fluxCases } from './deletion/flux';
import { kubernetesCases } from './deletion/kubernetes';
import { leftoverCases } from './deletion/leftovers';

let rig: DeletionRig;
beforeAll(async () => {
  rig = await startDeletionRig();
});
afterAll(() => rig?.stop());

// Each waits on real controllers, in a namespace of its own, so they share the time.
describe.concurrent('deletion', () => {
  kubernetesCases(() => rig);
  fluxCases(() => rig);
  leftoverCases(() => rig);
});

describe('deletion, with a fault of the whole cluster', () => clusterWideCases(() => rig));
