import { expect, it, onTestFinished, vi } from 'vitest';
import { ANONYMOUS } from '../access/caller';
import { ALL_PERMISSIONS, ALLOWED } from '../access/viewer';
import type { Ref } from '../api/ref';
import { temporaryStorage } from '../db/temporary-storage';
import { objectOf, refTo, testFleet } from '../fleet/test-fleet';
import { clusterRef } from '../flux/ref';
import { Actions } from './actions';
import { RunStore } from './run-store';

it('joins a double click, but starts again when asked again while the first still waits', async () => {
  const storage = await temporaryStorage();
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => {
    vi.useRealTimers();
    return storage.close();
  });
  const { fleet } = testFleet();
  const actions = new Actions({
    views: { live: () => fleet.view },
    audit: { record: async () => {} },
    store: new RunStore(storage.db),
    tools: { fleet },
    onStored() {},
  } as unknown as ConstructorParameters<typeof Actions>[0]);
  const viewer = { ...ALL_PERMISSIONS, name: 'oncall', caller: ANONYMOUS, may: async () => ALLOWED, impersonate: null };
  const click = () => actions.start({ action: 'reconcile', target: refTo('infra', 'GitRepository') }, viewer);

  const first = await Promise.all([click(), click()]);
  vi.setSystemTime(Date.now() + 30_000);
  const second = await Promise.all([click(), click()]);
  expect([first[1], second[1]]).toEqual([first[0], second[0]]);
  expect(second[0]).not.toBe(first[0]);
});

it('shows a rollout only to those who see every applier that its check may name', async () => {
  const { fleet, put } = testFleet();
  put(objectOf('Kustomization', 'apps'), objectOf('Kustomization', 'vault'));
  const run = { id: 'a', warnings: [], steps: [{ target: refTo('apps') }, { target: clusterRef('folly') }] };
  const actions = new Actions({
    store: { latest: async () => [run] },
    runner: { current: () => run },
    tools: { fleet },
  } as unknown as ConstructorParameters<typeof Actions>[0]);
  const blindTo = (hidden: string) => ({
    ...{ ...ALL_PERMISSIONS, seesAll: false, canSee: ({ name }: Ref) => name !== hidden },
    ...{ name: 'dev', caller: ANONYMOUS, may: async () => ALLOWED, impersonate: null },
  });

  expect(await actions.list(blindTo('infra'))).toEqual([run]);
  expect(await actions.list(blindTo('vault'))).toEqual([]);
  await expect(actions.get('a', blindTo('vault'))).rejects.toMatchObject({ status: 404 });
});

it("keeps another cluster's failure, which its maker was warned of, from a restricted reader of a run", async () => {
  const { fleet } = testFleet();
  const run = { id: 'a', steps: [], warnings: [{ code: 'fails-elsewhere', summary: 'It fails on offsite: vault.' }] };
  const actions = new Actions({ runner: { current: () => run }, tools: { fleet } });
  expect(JSON.stringify(await actions.get('a', { ...ALL_PERMISSIONS, seesAll: false }))).not.toMatch(/offsite|vault/);
  expect(await actions.get('a', ALL_PERMISSIONS)).toEqual(run);
});
