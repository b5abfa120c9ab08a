import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Ref } from '../../api/ref';
import { connected, type Draft, objectOf, testFleet } from '../../fleet/test-fleet';
import { diagnose } from '../diagnosis/diagnose';
import { incidentsOf } from '../incidents/fleet-incidents';
import { overviewOf } from '../overview/overview';
import { duplicateClusterWarning } from '../status/warnings';
import { filterForViewer } from './filter-for-viewer';

const FAILED: Draft['ready'] = ['False', 'BuildFailed', 'kustomize build failed: accumulating resources'];
const WAITING: Draft['ready'] = ['False', 'DependencyNotReady', 'a dependency is not ready'];

const inNamespace = (kind: string, namespace: string, name: string, { metadata, ...draft }: Draft = {}) =>
  objectOf(kind, name, {
    ...draft,
    metadata: { namespace, ...metadata },
    spec: { sourceRef: { kind: 'GitRepository', name: 'infra', namespace: 'flux-system' }, ...draft.spec },
  });

function setUp() {
  const { fleet, put } = testFleet({ diagnose });
  const canSee = ({ cluster, namespace }: Ref) => cluster === 'folly' && namespace === 'shop';
  const view = filterForViewer(fleet.view, { canSee, canSeeCluster: (cluster) => cluster === 'folly' });
  const resource = (name: string) =>
    view.get({ cluster: 'folly', kind: 'Kustomization', namespace: 'shop', name })?.resource;
  return { fleet, put, view, resource };
}

test('a hidden source that fails or is missing gives one and the same warning, and no green', () => {
  const { fleet, put, view, resource } = setUp();
  put(inNamespace('Kustomization', 'shop', 'web'));
  expect(overviewOf(view, 0).verdict.level).toBe('ok');

  const source = objectOf('GitRepository', 'infra', { ready: ['False', 'AuthenticationFailed'] });
  put(source);
  const failing = resource('web')?.warnings;
  expect(failing).toMatchObject([{ code: 'upstream-hidden' }]);
  expect(overviewOf(view, 0).verdict.level).toBe('attention');
  fleet.remove(source);
  fleet.flush();
  expect(resource('web')?.warnings).toEqual(failing);
});

test('a hint about a source of the same name in a hidden namespace is left out, and the rest stays', () => {
  const { fleet, put, resource } = setUp();
  const sourceRef = { kind: 'GitRepository', name: 'catalogue' };
  const web = inNamespace('Kustomization', 'shop', 'web', { spec: { sourceRef } });
  put(inNamespace('GitRepository', 'treasury', 'catalogue', { spec: { sourceRef: undefined } }), web);
  expect(fleet.view.get(web)?.resource.warnings[0]?.summary).toContain('treasury');
  expect(resource('web')?.warnings).toEqual([
    {
      code: 'source-missing',
      summary: 'Its source, GitRepository shop/catalogue, does not exist, so no change can reach it.',
    },
  ]);
});

test('hidden children that fail are neither named nor counted', () => {
  const { put, resource } = setUp();
  const labels = { 'kustomize.toolkit.fluxcd.io/name': 'root', 'kustomize.toolkit.fluxcd.io/namespace': 'shop' };
  const child = (namespace: string) =>
    inNamespace('Kustomization', namespace, 'child', { ready: FAILED, metadata: { labels } });
  put(inNamespace('Kustomization', 'shop', 'root'), child('treasury'));
  expect(resource('root')?.warnings).toEqual([]);
  put(child('shop'));
  expect(resource('root')?.warnings).toEqual([
    { code: 'children-failing', summary: 'Some of what it applied is not ready.' },
  ]);
});

test.each(['git', 'source'])('a hidden namespace called %s takes nothing from a visible object', (hidden) => {
  const { fleet, put, view } = setUp();
  const ready: Draft['ready'] = ['False', 'AuthenticationFailed', 'authentication required'];
  const source = inNamespace('GitRepository', 'shop', 'infra', { ready, spec: { sourceRef: undefined } });
  const web = inNamespace('Kustomization', 'shop', 'web', { ready: FAILED });
  put(source, web, inNamespace('Kustomization', hidden, 'other'));
  expect(view.get(source)?.resource.diagnosis?.commands).toContain(
    'flux --context folly reconcile source git infra -n shop',
  );
  expect(view.get(web)?.resource.diagnosis?.remedy).toContain('Correct the manifests in git.');
  for (const object of [source, web]) expect(view.get(object)?.resource).toEqual(fleet.view.get(object)?.resource);
});

test('a second filter, as of a status link, brings back nothing that the first took out', () => {
  const { put, view } = setUp();
  const sourceRef = { kind: 'GitRepository', name: 'catalogue', namespace: 'treasury' };
  const web = inNamespace('Kustomization', 'shop', 'web', { spec: { sourceRef } });
  put(inNamespace('GitRepository', 'archive', 'catalogue', { spec: { sourceRef: undefined } }), web);
  const link = filterForViewer(view, { canSeeCluster: () => true, canSee: (ref) => ref.namespace !== 'archive' });
  expect(link.get(web)?.resource.warnings).toMatchObject([{ code: 'upstream-hidden' }]);
});

test('of the contexts that lead to one cluster, only the visible ones are named', () => {
  const { fleet } = setUp();
  const warnings = duplicateClusterWarning('folly', ['offsite', 'spare']);
  fleet.setCluster(connected('folly', { warnings }));
  for (const name of ['offsite', 'spare']) fleet.setCluster(connected(name, { uid: 'folly' }));
  const view = filterForViewer(fleet.view, { canSee: () => true, canSeeCluster: (name) => name !== 'offsite' });
  expect(view.clusters()[0]?.warnings[0]?.summary).toMatch(/^"folly" leads to the same cluster as "spare", so/);
});

test("a cluster's coverage and warnings name no hidden namespace or cluster", () => {
  const { fleet, view } = setUp();
  const kinds = [{ kind: 'Kustomization', version: 'v1', mode: 'watch' as const, namespaces: ['shop', 'treasury'] }];
  const warnings = [{ code: 'duplicate-cluster', summary: '"folly" leads to the same cluster as "offsite".' }];
  fleet.setCluster(connected('folly', { kinds, warnings }));
  fleet.flush();
  expect(view.clusters()).toMatchObject([{ name: 'folly', kinds: [{ namespaces: ['shop'] }], warnings: [] }]);
});

test('in any graph, every visible failure is in an incident, and no incident names anything hidden', () => {
  const SIZE = 6;
  const node = fc.record({
    hidden: fc.boolean(),
    state: fc.constantFrom('ready', 'failed', 'waiting', 'waiting', 'suspended', 'absent'),
    needs: fc.uniqueArray(fc.nat(SIZE - 1), { minLength: 1, maxLength: 2 }),
  });
  const property = fc.property(fc.array(node, { minLength: SIZE, maxLength: SIZE }), (nodes) => {
    const { fleet, put, view } = setUp();
    const idOf = (i: number) =>
      nodes[i]?.hidden
        ? { namespace: i % 2 ? 'vault' : 'a-vault', name: `secret${i}` }
        : { namespace: 'shop', name: `app${i}` };
    const objects = nodes.flatMap(({ state, needs }, i) => {
      const ready = state === 'failed' ? FAILED : state === 'waiting' ? WAITING : undefined;
      const spec = { dependsOn: needs.map(idOf), suspend: state === 'suspended' };
      const { namespace, name } = idOf(i);
      return state === 'absent' ? [] : inNamespace('Kustomization', namespace, name, { ready, spec });
    });
    put(...objects);
    fleet.stop();

    const resources = [...view.entries()].map(({ resource }) => resource);
    const incidents = incidentsOf(view);
    expect(JSON.stringify([resources, incidents, overviewOf(view, 0)])).not.toMatch(/secret|vault|offsite/);
    const told = incidents.flatMap(({ root, affected }) => [root, ...affected]).map(({ name }) => name);
    const troubled = resources.filter(({ status }) => status === 'failed' || status === 'blocked');
    expect(told).toEqual(expect.arrayContaining(troubled.map(({ name }) => name)));
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});
