import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatDuration, parseDuration } from '../formats/duration';
import { inventoryId, parseInventoryId } from './inventory-id';
import { FLUX_KINDS } from './kinds';
import { normalise } from './normalise';
import { ownState } from './own-state';

const metadata = { name: 'db', namespace: 'data', generation: 1 };

it('reads anything that has a name without throwing', () => {
  const section = (keys: string[]) =>
    fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.dictionary(fc.constantFrom(...keys), fc.jsonValue({ maxDepth: 2 })));
  const spec = section(['chart', 'sourceRef', 'dependsOn', 'ref', 'url', 'interval', 'components']);
  const status = section(['conditions', 'history', 'inventory', 'artifact', 'observedGeneration']);
  fc.assert(
    fc.property(fc.constantFrom(...FLUX_KINDS), spec, status, ({ kind }, spec, status) => {
      const object = normalise('folly', kind, { metadata, spec, status });
      expect(object && ownState(object).phase).not.toMatch(/terminating|failed/);
      expect(object).toMatchObject({ kind, name: 'db' });
    }),
    { seed: 7, numRuns: 300 },
  );
});

it("takes the deployed chart version, not a failed upgrade's, and keeps no values", () => {
  const history = [
    { version: 3, status: 'failed', chartVersion: '2.0.0' },
    { version: 2, status: 'deployed', chartVersion: '1.0.0' },
  ];
  const spec = {
    values: { password: 'hunter2' },
    chart: { spec: { chart: 'pg', sourceRef: { kind: 'HelmRepository', name: 'charts', namespace: 'sources' } } },
  };
  const object = normalise('folly', 'HelmRelease', { metadata, spec, status: { history } });
  expect(object).toMatchObject({
    revision: '1.0.0',
    sourceRef: { kind: 'HelmChart', namespace: 'sources', name: 'data-db' },
  });
  expect(JSON.stringify(object)).not.toContain('hunter2');
});

it("knows the operator's suspension by annotation, and an Alert without status", () => {
  const annotations = { 'fluxcd.controlplane.io/reconcile': 'disabled' };
  expect(normalise('folly', 'ResourceSet', { metadata: { ...metadata, annotations } })?.suspended).toBe(true);
  const alert = (version: string) =>
    normalise('folly', 'Alert', { apiVersion: `notification.toolkit.fluxcd.io/${version}`, metadata });
  expect([alert('v1beta2')?.static, alert('v1beta3')?.static]).toEqual([false, true]);
});

it('reads back every inventory id that it writes', () => {
  const label = fc.stringMatching(/^[a-z][a-z0-9-]{0,8}$/);
  const plain = fc.record({
    namespace: fc.oneof(label, fc.constant('')),
    name: fc.stringMatching(/^[a-z][a-z_.]{0,8}$/),
    group: fc.constantFrom('', 'apps'),
    kind: fc.constant('Thing'),
  });
  const rbac = fc.record({
    namespace: fc.constant(''),
    name: fc.stringMatching(/^[a-z]+(:[a-z]+){0,3}$/),
    group: fc.constant('rbac.authorization.k8s.io'),
    kind: fc.constant('ClusterRole'),
  });
  fc.assert(
    fc.property(fc.oneof(plain, rbac), (item) => void expect(parseInventoryId(inventoryId(item))).toEqual({ ...item })),
    { seed: 8 },
  );
  expect(['', 'a_b', 'a__apps_'].map(parseInventoryId)).toEqual([null, null, null]);
});

it('reads Go durations, and nothing else', () => {
  fc.assert(
    fc.property(
      fc.nat(99),
      fc.nat(59),
      fc.nat(59),
      (h, m, s) => void expect(parseDuration(`${h}h${m}m${s}s`)).toBe(h * 3600 + m * 60 + s),
    ),
    { seed: 9 },
  );
  expect(['1.5h', '500ms', '90d'].map(parseDuration)).toEqual([5400, 0.5, 7_776_000]);
  expect(['', '5', 'm', '5 m', '-5m', '5mx', 5].map(parseDuration)).toEqual(Array(7).fill(null));
  expect([59, 3600, 3900, 100_000, 900_000].map(formatDuration)).toEqual(['59s', '1h', '1h 5m', '1d 3h', '10d']);
});

it('finds the release that runs after a failed rollback, and without a history', () => {
  const revision = (status: object) => normalise('folly', 'HelmRelease', { metadata, status })?.revision;
  const history = [
    { version: 3, status: 'failed', chartVersion: '1.0.0' },
    { version: 2, status: 'superseded', chartVersion: '2.0.0' },
    { version: 1, status: 'deployed', chartVersion: '1.0.0' },
  ];
  expect(revision({ history })).toBe('1.0.0');
  const attempted = (status: string) => ({ lastAttemptedRevision: '2.0.0', conditions: [{ type: 'Ready', status }] });
  expect([revision(attempted('True')), revision(attempted('False'))]).toEqual(['2.0.0', null]);
});

it('believes the failure of an oci HelmRepository only where Flux still reconciles one', () => {
  const status = { conditions: [{ type: 'Ready', status: 'False', reason: 'AuthenticationFailed' }] };
  const phase = (version: string, more: object) => {
    const raw = { apiVersion: `source.toolkit.fluxcd.io/${version}`, metadata, spec: { type: 'oci' }, ...more };
    const object = normalise('folly', 'HelmRepository', raw);
    return object && ownState(object).phase;
  };
  expect([phase('v1beta2', { status }), phase('v1beta2', {}), phase('v1', { status })]).toEqual([
    'failed',
    'ready',
    'ready',
  ]);
});

it('reads no duration that Go refuses, since no date lies that far ahead', () => {
  expect([parseDuration('2562047h'), parseDuration('99999999999999h')]).toEqual([2_562_047 * 3600, null]);
});

it.each([
  [{}, [], null],
  [{ timeout: '2m' }, [], 120],
  [{ timeout: '2m', install: { timeout: '20m' } }, [], 1200],
  [{ timeout: '2m', install: { timeout: '20m' } }, ['deployed'], 120],
  [{ timeout: '2m', upgrade: { timeout: '30m' } }, ['deployed'], 1800],
  [{ upgrade: { timeout: '1m' }, test: { enable: true } }, ['deployed'], 300],
])('gives a release with %j and the history %j the timeout %s', (spec, statuses, seconds) => {
  const status = { history: statuses.map((each) => ({ version: 1, status: each })) };
  expect(normalise('folly', 'HelmRelease', { metadata, spec, status })?.timeoutSeconds).toBe(seconds);
});

it.each([
  ['Disabled', true],
  ['disabled', true],
  ['enabled', false],
])("reads an ArtifactGenerator's annotation %s", (value, suspended) => {
  const annotations = { 'source.extensions.fluxcd.io/reconcile': value };
  expect(normalise('folly', 'ArtifactGenerator', { metadata: { ...metadata, annotations } })?.suspended).toBe(
    suspended,
  );
});
