import { expect, test } from 'vitest';
import { overviewOf } from '../analysis/overview/overview';
import { filterForViewer } from '../analysis/permissions/filter-for-viewer';
import { objectOf, testFleet } from '../fleet/test-fleet';
import type { Caller } from './caller';
import { Viewers } from './caller-to-viewer';
import { GrantCache } from './grant-cache';
import { namespacesByKind } from './namespaces-by-kind';
import { rbacPolicy } from './rbac-policy';

const GRACE = 3_600_000;

const callerOf = (clusters: string[] | null = null): Caller => ({
  identity: { user: 'al', groups: [] },
  token: clusters && { name: 'ci', scopes: ['read'], clusters },
});

function setUp() {
  const { fleet, put } = testFleet();
  put(objectOf('Kustomization', 'apps', { cluster: 'offsite', ready: ['False', 'BuildFailed'] }));
  const world = { now: 0, silent: '' };
  const grants = new GrantCache({
    mayList: (_, cluster) => () =>
      cluster === world.silent ? Promise.reject(new Error('500')) : Promise.resolve(true),
    namespacesByKind: (cluster) => namespacesByKind(fleet.view, cluster),
    ttlMs: 30_000,
    graceMs: GRACE,
    now: () => world.now,
    onChange() {},
  });
  const settings = { userPrefix: '', groupPrefix: '', impersonate: false, graceMs: GRACE };
  const policy = rbacPolicy({ ...settings, clusters: () => ['folly', 'offsite'], grants, review: async () => true });
  const viewers = new Viewers(policy, false);
  const levels = async (caller: Caller) => {
    const viewer = await viewers.of(caller);
    const { verdict, clusters } = overviewOf(filterForViewer(fleet.view, viewer), 0);
    return [verdict, ...clusters].map(({ level }) => level);
  };
  return { world, viewers, levels };
}

test('a cluster that cannot review a returning user is unknown, and neither empty nor well', async () => {
  const { world, levels } = setUp();
  expect(await levels(callerOf())).toEqual(['failing', 'ok', 'failing']);
  Object.assign(world, { now: 2 * GRACE, silent: 'offsite' });
  expect(await levels(callerOf())).toEqual(['unknown', 'ok', 'unknown']);
  expect(await levels(callerOf(['offsite']))).toEqual(['unknown', 'unknown']);
  expect(await levels(callerOf(['folly']))).toEqual(['ok', 'ok']);
});

test('a token is told of what is left out within its clusters, and of nothing beyond them', async () => {
  const { world, viewers } = setUp();
  world.silent = 'offsite';
  expect((await viewers.rights(callerOf(['folly', 'offsite']))).notices).toMatchObject([{ code: 'rights-unknown' }]);
  expect((await viewers.rights(callerOf(['folly']))).notices).toEqual([]);
});

test('a cluster that never answers is named, and leaves the administrators of the others in place', async () => {
  const { world, viewers, levels } = setUp();
  world.silent = 'offsite';
  expect(await levels(callerOf())).toEqual(['unknown', 'ok', 'unknown']);
  expect(await viewers.administers(callerOf())).toBe(true);
  expect((await viewers.rights(callerOf())).notices[0].summary).toMatch(/^offsite is not answering/);
});
