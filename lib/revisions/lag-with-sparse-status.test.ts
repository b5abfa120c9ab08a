import { afterEach, beforeEach, expect, it } from 'vitest';
import { ago, type LagFleet, lagFleet, main } from '../../e2e/support/lag-fleet';
import type { FluxObject } from '../flux/object';
import { MINUTE } from '../formats/time';

const [A, B] = ['a', 'b'].map((digit) => main(digit.repeat(40))) as [string, string];

let rig: LagFleet;
beforeEach(async () => {
  rig = await lagFleet();
});
afterEach(() => rig.stop());

it('takes a source with no ref to follow what it has fetched', () => {
  rig.source('folly', A, 60 * MINUTE, { spec: { ref: undefined } });
  expect(rig.lag('folly')?.behind).toBe(false);
  rig.source('offsite', B);
  expect(rig.lag('folly')).toMatchObject({ behind: true, wanted: B });
});

it('finds a Kustomization overdue although it was restored a moment ago', () => {
  rig.source('folly', B, 600 * MINUTE);
  const applier: FluxObject = rig.applier('folly', 'apps', A, { failing: 'BuildFailed' });
  rig.fleet.upsert({ ...applier, createdAt: ago(0) });
  expect(rig.lag('folly', 'apps')).toMatchObject({ behind: true, overdue: true });
});

it('knows no lag of one that is Ready and names no revision', () => {
  rig.source('folly', A);
  rig.applier('folly', 'apps', null);
  expect(rig.lag('folly', 'apps')).toBeNull();
});

it("is not behind a chart whose tag lacks the v of the chart's version", () => {
  const sourceRef = { kind: 'HelmRepository', name: 'charts' };
  rig.put('folly', 'HelmRepository', 'charts', { spec: { type: 'oci', url: 'oci://registry.example.com/charts' } });
  rig.put('folly', 'HelmChart', 'flux-system-db', {
    spec: { chart: 'db', sourceRef },
    status: { artifact: { revision: '1.14.0' } },
  });
  rig.put('folly', 'HelmRelease', 'db', {
    spec: { chart: { spec: { chart: 'db', sourceRef } } },
    status: { history: [{ version: 1, status: 'deployed', chartVersion: 'v1.14.0' }] },
  });
  expect(rig.lag('folly', 'db', 'HelmRelease')?.behind).toBe(false);
});
