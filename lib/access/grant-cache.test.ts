import { expect, test, vi } from 'vitest';
import { KubeError } from '../kube/error';
import { GrantCache } from './grant-cache';

const TENANT = { user: 'tenant', groups: [] };
const [TTL, GRACE] = [30_000, 600_000];

function setUp(...allowed: string[]) {
  const cluster = {
    now: 0,
    allowed: new Set(allowed),
    asked: [] as string[],
    error: null as KubeError | null,
    namespacesByKind: new Map([['Kustomization', new Set(['shop', 'payments'])]]),
  };
  const onChange = vi.fn();
  const cache = new GrantCache({
    mayList: () => async (kind, namespace) => {
      if (cluster.error) throw cluster.error;
      cluster.asked.push(`${kind}/${namespace}`);
      return cluster.allowed.has(`${kind}/${namespace}`);
    },
    namespacesByKind: () => cluster.namespacesByKind,
    ttlMs: TTL,
    graceMs: GRACE,
    now: () => cluster.now,
    onChange,
  });
  const lookup = async () => (await cache.lookup(TENANT, ['folly'])).get('folly');
  const sees = async (namespace: string, kind = 'Kustomization') => (await lookup())?.grants?.allows(kind, namespace);
  return { cluster, cache, onChange, lookup, sees };
}

test('an administrator costs one review, however many requests meet', async () => {
  const { cluster, sees } = setUp('*/');
  expect(await Promise.all([sees('shop'), sees('anywhere'), sees('')])).toEqual([true, true, true]);
  expect(cluster.asked).toEqual(['*/']);
});

test('a kind that is allowed everywhere is not asked about by namespace', async () => {
  const { cluster, sees } = setUp('Kustomization/');
  expect([await sees('shop'), await sees('shop', 'HelmRelease')]).toEqual([true, false]);
  expect(cluster.asked.filter((question) => !question.endsWith('/'))).toEqual([]);
});

test('a tenant also gets the kinds that its namespace no longer has', async () => {
  const { sees } = setUp('Kustomization/shop', 'HelmRelease/shop');
  expect([await sees('shop'), await sees('shop', 'HelmRelease'), await sees('payments')]).toEqual([true, true, false]);
});

test('a new namespace is asked about at once, and alone', async () => {
  const { cluster, sees } = setUp('Kustomization/shop');
  await sees('shop');
  cluster.asked.length = 0;
  cluster.namespacesByKind = new Map([['Kustomization', new Set(['shop', 'payments', 'new'])]]);
  expect(await sees('new')).toBe(false);
  expect(cluster.asked).toEqual(['Kustomization/new']);
});

test('a right that is taken away lasts no longer than the cache', async () => {
  const { cluster, sees, onChange } = setUp('Kustomization/shop');
  await sees('shop');
  cluster.allowed.clear();
  cluster.now = TTL / 2;
  expect(await sees('shop')).toBe(true);
  cluster.now = TTL;
  expect(await sees('shop')).toBe(false);
  expect(onChange).toHaveBeenCalledOnce();
});

test('while the cluster is silent, its last answers hold for the grace and no longer', async () => {
  const { cluster, lookup, sees } = setUp('Kustomization/shop');
  await sees('shop');
  cluster.error = new KubeError(0, 'Timeout', 'no answer');
  cluster.now = GRACE - 20_000;
  expect([await sees('shop'), (await lookup())?.problem]).toEqual([true, 'unreachable']);
  cluster.now = GRACE;
  expect(await lookup()).toEqual({ grants: null, problem: 'unreachable', expired: true, wasLimited: true });

  cluster.error = null;
  cluster.now += 20_000;
  await vi.waitFor(async () => expect(await sees('shop')).toBe(true));
});

test('a cluster that refuses to review, or a context that leads elsewhere, gets no grace', async () => {
  const { cluster, cache, lookup } = setUp('*/');
  await lookup();
  cluster.error = new KubeError(403, 'Forbidden', 'no');
  cluster.now = TTL;
  expect(await lookup()).toEqual({ grants: null, problem: 'reviews-forbidden', wasLimited: false });

  cache.forget('folly');
  cluster.error = new KubeError(0, 'Timeout', 'no answer');
  expect(await lookup()).toEqual({ grants: null, problem: 'unreachable' });
});
