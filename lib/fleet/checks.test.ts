import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { overviewOf } from '../analysis/overview/overview';
import { filterEntry } from '../analysis/permissions/filter-entry';
import type { Controller } from '../api/cluster';
import { HOUR, iso, MINUTE } from '../formats/time';
import type { FleetAnalysers } from './fleet';
import { connected, type Draft, objectOf, refTo, revisionOf, testFleet } from './test-fleet';

const NOW = Date.parse('2026-03-01T12:00:00Z');

beforeEach(() => void vi.useFakeTimers({ now: NOW }));
afterEach(() => void vi.useRealTimers());

const controller = (name: string, more: Partial<Controller> = {}): Controller => ({
  ...{ name, ready: true, namespace: 'flux-system', version: 'v1.8.0', message: null },
  ...{ defaultServiceAccount: null, noCrossNamespaceRefs: false, watchLabelSelector: null, featureGates: {} },
  ...more,
});

function rig(controllers: Controller[] | null = null, analysers?: FleetAnalysers) {
  const { fleet, put } = testFleet(analysers);
  const usual = controllers?.length ? [controller('source-controller')] : [];
  fleet.setCluster(connected('folly', { controllers: controllers && [...controllers, ...usual] }));
  const entry = (name: string, kind?: string) => fleet.view.get(refTo(name, kind));
  const codes = (name: string, kind?: string) => entry(name, kind)?.resource.warnings.map(({ code }) => code);
  return { fleet, put, entry, codes };
}

const listing = (ids: string[], status = {}): Draft => ({
  status: { inventory: { entries: ids.map((id) => ({ id })) }, ...status },
});
const DATA = 'shop_data__PersistentVolumeClaim';

describe('an object in two inventories', () => {
  test('is warned of on both, without the name of an owner that the viewer may not see', () => {
    const { fleet, put, entry, codes } = rig();
    put(objectOf('Kustomization', 'apps', listing([DATA])));
    put(objectOf('HelmRelease', 'db', listing([DATA])));
    expect([codes('apps'), codes('db', 'HelmRelease')]).toEqual([['shared-object'], ['shared-object']]);
    expect(entry('apps').resource.warnings[0].summary).toContain('both apply PersistentVolumeClaim shop/data');
    expect(overviewOf(fleet.view, NOW).warned.total).toBe(1);
    const [filtered] = filterEntry(entry('apps'), fleet.view, ({ kind }) => kind !== 'HelmRelease').resource.warnings;
    expect(filtered).toMatchObject({ summary: expect.stringContaining('may not see applies'), commands: [] });
    expect(JSON.stringify(filtered)).not.toContain('db');
    put(objectOf('HelmRelease', 'db', listing([])));
    expect(codes('apps')).toEqual([]);
  });

  test('is no alarm in the middle of a move, and a standing one lasts through a commit', () => {
    const { put, codes } = rig();
    const at = (name: string, digit: string, ids: string[]) =>
      objectOf('Kustomization', name, listing(ids, { lastAppliedRevision: revisionOf(digit) }));
    const fetched = (digit: string) =>
      objectOf('GitRepository', 'infra', { status: { artifact: { revision: revisionOf(digit) } } });
    put(at('apps', 'a', [DATA]), at('storage', 'a', []));
    put(fetched('b'), at('storage', 'b', [DATA]));
    expect([codes('apps'), codes('storage')]).toEqual([[], []]);
    put(at('apps', 'b', [DATA]));
    put(fetched('c'));
    expect([codes('apps'), codes('storage')]).toEqual([['shared-object'], ['shared-object']]);
  });

  test("is no alarm for a chart's CRD, or on two other clusters", () => {
    const { put, codes } = rig();
    const crd = '_routes.example.com_apiextensions.k8s.io_CustomResourceDefinition';
    put(objectOf('Kustomization', 'crds', listing([crd, DATA])), objectOf('HelmRelease', 'proxy', listing([crd])));
    put(objectOf('Kustomization', 'spoke', { ...listing([DATA]), spec: { kubeConfig: {} } }));
    expect([codes('crds'), codes('spoke'), codes('proxy', 'HelmRelease')]).toEqual([[], [], []]);
  });

  test('is warned of, after any edits, on exactly those that share one', () => {
    const { fleet, put, codes } = rig();
    const lists = new Map<string, string[]>();
    let seed = 7;
    const random = (below: number) => {
      seed = (seed * 48_271) % 2_147_483_647;
      return seed % below;
    };
    for (let edit = 0; edit < 400; edit++) {
      const name = `k${random(5)}`;
      const ids = Array.from({ length: random(3) }, () => `shop_o${random(8)}__Service`);
      if (random(6) === 0 && lists.delete(name)) fleet.remove(refTo(name));
      else fleet.upsert(objectOf('Kustomization', name, listing(lists.set(name, ids).get(name))));
      put();
      for (const [each, own] of lists) {
        const shares = [...lists].some(([other, theirs]) => other !== each && own.some((id) => theirs.includes(id)));
        expect(codes(each), `${each} after edit ${edit}`).toEqual(shares ? ['shared-object'] : []);
      }
    }
  });
});

describe('a shard', () => {
  const main = controller('kustomize-controller', { watchLabelSelector: '!sharding.fluxcd.io/key' });
  const east = controller('kustomize-controller-1', { watchLabelSelector: 'sharding.fluxcd.io/key in (east, north)' });
  const inShard = (key: string, more: Draft = {}) =>
    objectOf('Kustomization', 'apps', { metadata: { labels: { 'sharding.fluxcd.io/key': key } }, ...more });

  test.each([
    ['east', [main, east], []],
    ['west', [main, east], ['shard-unserved']],
    ['west', [controller('kustomize-controller')], []],
    ['east', [main, { ...east, ready: false }], ['controller-down']],
    ['west', null, []],
  ])('%s is judged by the selectors', (key, controllers, expected) => {
    const { put, codes } = rig(controllers);
    put(inShard(key));
    expect(codes('apps')).toEqual(expected);
  });

  test('is served if its object is seen to run, by whatever', () => {
    const { put, codes } = rig([main]);
    put(inShard('west'));
    put(inShard('west', { conditions: [{ type: 'Reconciling', status: 'True' }] }));
    put(inShard('west'));
    expect(codes('apps')).toEqual([]);
    put(inShard('south'));
    expect(codes('apps')).toEqual(['shard-unserved']);
  });
});

test('a cluster with no known controller is warned of, but for as long as runs are seen', () => {
  const { fleet, put } = rig([]);
  const codes = () => fleet.view.clusters().flatMap(({ warnings }) => warnings.map(({ code }) => code));
  put(objectOf('Kustomization', 'apps'));
  expect(codes()).toEqual(['no-controller']);
  put(objectOf('Kustomization', 'apps', { status: { lastHandledReconcileAt: 'now' } }));
  vi.advanceTimersByTime(20 * MINUTE);
  expect(codes()).toEqual([]);
  vi.advanceTimersByTime(10 * MINUTE);
  expect(codes()).toEqual(['no-controller']);
});

test.each([
  ['Kustomization', 'kustomize', { sourceRef: { kind: 'GitRepository', name: 'infra', namespace: 'other' } }],
  [
    'HelmRelease',
    'helm',
    { chart: { spec: { sourceRef: { kind: 'GitRepository', name: 'infra', namespace: 'other' } } } },
  ],
  ['Receiver', 'notification', { resources: [{ kind: 'GitRepository', name: 'infra', namespace: 'other' }] }],
])("a %s's reference to another namespace is warned of only where it is refused", (kind, name, spec) => {
  for (const noCrossNamespaceRefs of [true, false]) {
    const { put, codes } = rig([controller(`${name}-controller`, { noCrossNamespaceRefs })]);
    put(objectOf('GitRepository', 'infra', { metadata: { namespace: 'other' } }), objectOf(kind, 'web', { spec }));
    expect(codes('web', kind)).toEqual(noCrossNamespaceRefs ? ['cross-namespace-ref'] : []);
  }
});

describe('a readyExpr', () => {
  const gated = (name: string, on: string, more: Draft = {}) =>
    objectOf('Kustomization', name, { spec: { dependsOn: [{ name: on, readyExpr: 'dep.x == 1' }] }, ...more });
  const unmet: Draft = {
    ready: ['False', 'DependencyNotReady', "dependency 'flux-system/db' is not ready according to readyExpr eval"],
  };

  test('that stays false is warned of with no event to say so', () => {
    const { put, entry, codes } = rig();
    put(objectOf('Kustomization', 'db'), gated('apps', 'db', unmet));
    expect(codes('apps')).toEqual([]);
    vi.advanceTimersByTime(16 * MINUTE);
    expect(entry('apps').resource.warnings).toMatchObject([
      { code: 'ready-expr-false', summary: expect.stringContaining('`dep.x == 1`') },
    ]);
  });

  test('that was false for hours before Headway looked is warned of at once', () => {
    const { put, codes } = rig();
    const [status, reason, message] = unmet.ready;
    const conditions = [{ type: 'Ready', status, reason, message, lastTransitionTime: iso(NOW - 3 * HOUR) }];
    put(objectOf('Kustomization', 'db'), gated('apps', 'db', { ready: null, conditions }));
    expect(codes('apps')).toEqual(['ready-expr-false']);
  });

  test('in a cycle keeps commits from waking anything, but blocks nothing', () => {
    const { put, entry, codes } = rig();
    put(gated('apps', 'db'), objectOf('Kustomization', 'db', { dependsOn: ['apps'] }));
    put(objectOf('GitRepository', 'infra', { status: { artifact: { revision: revisionOf('b') } } }));
    expect([entry('apps').resource.status, codes('apps')]).toEqual(['ready', ['dependency-cycle']]);
  });
});

describe('a Receiver', () => {
  const receiver = (name: string, spec = {}) =>
    objectOf('Receiver', 'git', { spec: { resources: [{ kind: 'GitRepository', name }], ...spec } });
  const source = (digit: string, asked?: string, handled = asked) =>
    objectOf('GitRepository', 'infra', {
      metadata: { annotations: { 'reconcile.fluxcd.io/requestedAt': asked } },
      status: { artifact: { revision: revisionOf(digit) }, lastHandledReconcileAt: handled },
    });
  const WEBHOOK = '2026-03-01 12:00:00.1 +0000 UTC m=+1';

  test('is warned of while what it names does not exist', () => {
    const { put, codes } = rig();
    put(receiver('other'));
    expect(codes('git', 'Receiver')).toEqual(['receiver-target-missing']);
    put(objectOf('GitRepository', 'other'));
    expect(codes('git', 'Receiver')).toEqual([]);
    put(receiver('*'));
    expect(codes('git', 'Receiver')).toEqual([]);
  });

  test('is warned of after three polled commits, through a reconcile by hand and a restart, until a webhook comes', () => {
    const { put, entry, codes } = rig();
    put(receiver('infra'), source('b'), source('c'));
    expect(codes('git', 'Receiver')).toEqual([]);
    put(source('d'), source('d', iso(NOW)));
    expect(codes('git', 'Receiver')).toEqual(['webhook-silent']);

    const next = rig();
    next.fleet.removeCluster('folly');
    next.fleet.restore('folly', null, [entry('git', 'Receiver'), entry('infra', 'GitRepository')]);
    next.fleet.setCluster(connected('folly'));
    next.put(receiver('infra'), source('d', iso(NOW)));
    expect(next.codes('git', 'Receiver')).toEqual(['webhook-silent']);
    next.put(source('d', WEBHOOK));
    expect(next.codes('git', 'Receiver')).toEqual([]);
  });

  test('is quiet where each poll wins against the webhook, or where it filters', () => {
    const { put, codes } = rig();
    put(receiver('infra'));
    for (const digit of 'bcdef') put(source(digit, `${WEBHOOK}${digit}0`), source(digit, `${WEBHOOK}${digit}`));
    expect(codes('git', 'Receiver')).toEqual([]);
    put(receiver('infra', { resourceFilter: 'false' }), ...[...'12345'].map((digit) => source(digit)));
    expect(codes('git', 'Receiver')).toEqual([]);
  });
});

test.each([
  ['v1.8.0', {}, ['variable-unset']],
  ['v1.8.0', { StrictPostBuildSubstitutions: true }, []],
  ['v1.9.4', {}, []],
  ['v1.9.4', { StrictPostBuildSubstitutions: false }, ['variable-unset']],
])('an unset variable on kustomize-controller %s with %j', (version, featureGates, expected) => {
  const lookups = { rival: () => null, unsetVariables: () => [{ name: 'DOMAIN', file: 'apps/web.yaml' }] };
  const { put, codes } = rig([controller('kustomize-controller', { version, featureGates })], { lookups });
  put(objectOf('Kustomization', 'apps', { spec: { postBuild: {} } }));
  expect(codes('apps')).toEqual(expected);
});
