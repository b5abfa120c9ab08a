import { expect, test } from 'vitest';
import { fleetOf, flux, healthyCluster, labelled } from '../../../e2e/support/deletion-fixtures';
import { leftoverCandidatesOf } from '../../analysis/deletion/leftovers';
import type { FluxObject } from '../../flux/object';
import { LeftoverCandidates } from './leftover-candidates';
import { ScannedObjects } from './scanned-objects';

const APPS = 'Kustomization/flux-system/apps';
const SERVICES = { group: '', version: 'v1', plural: 'services', kind: 'Service', namespaced: true, verbs: [] };

/** A Service that was scanned at time 0, while its owner still listed it. */
function setUp() {
  const fleet = fleetOf([flux(APPS, { inventory: ['shop_old__Service'] })]);
  const scanned: ScannedObjects = new ScannedObjects((owner) => leftoverCandidates.invalidate(owner));
  const leftoverCandidates = new LeftoverCandidates(fleet.view, scanned);
  fleet.subscribe(({ entries }) => entries.map((change) => leftoverCandidates.onChange(change)));
  const read = (startedAt: number, exists = true): void =>
    scanned.record(SERVICES, {}, exists ? [labelled('Service/shop/old', APPS)] : [], { startedAt, count: 1 });
  read(0);
  return {
    read,
    leftoverCandidates,
    become(owner: FluxObject): void {
      fleet.upsert(owner);
      fleet.flush();
    },
    at: (now: number): string[] => leftoverCandidates.leftovers(healthyCluster(), now).map(({ name }) => name),
  };
}

test('an object that was pruned after the scan saw it is never reported as a leftover', () => {
  const { become, at, read, leftoverCandidates } = setUp();
  become(flux(APPS, { inventory: [] }));
  expect([at(100), at(60_000)]).toEqual([[], []]);
  expect(leftoverCandidates.due(60_000)).toHaveLength(1);
  read(60_000, false);
  expect([at(60_001), leftoverCandidates.isEmpty]).toEqual([[], true]);
});

test("a release's own HelmChart, which has its labels and is in no inventory, is no leftover", () => {
  const release = flux('HelmRelease/shop/web', { inventory: [] });
  const objects = ['HelmChart/shop/shop-web', 'Service/shop/old'].map((id) => labelled(id, 'HelmRelease/shop/web'));
  const { candidates } = leftoverCandidatesOf(fleetOf([release]).view, healthyCluster(), release, objects);
  expect(candidates.map(({ name }) => name)).toEqual(['old']);
});

test('a leftover is confirmed by a later read, outlasts an idle run, and clears when it is adopted', () => {
  const { become, at, read } = setUp();
  become(flux(APPS, { inventory: [] }));
  at(100);
  read(200);
  expect(at(5000)).toEqual([]);
  read(5000);
  expect(at(5001)).toEqual(['old']);
  become(flux(APPS, { inventory: [], ready: { status: 'Unknown', reason: 'Progressing' } }));
  expect(at(6000)).toEqual(['old']);
  become(flux(APPS, { inventory: ['shop_old__Service'] }));
  expect(at(7000)).toEqual([]);
});

test('an unused chart clears when an inventory comes to list it', () => {
  const { become, at } = setUp();
  become(flux('HelmChart/shop/extra'));
  expect([at(0), at(5000)]).toEqual([[], ['extra']]);
  become(flux('HelmRelease/shop/umbrella', { inventory: ['shop_extra_source.toolkit.fluxcd.io_HelmChart'] }));
  expect(at(6000)).toEqual([]);
});
