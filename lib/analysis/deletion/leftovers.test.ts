import { expect, test } from 'vitest';
import { fleetOf, flux, healthyCluster, labelled, refOf } from '../../../e2e/support/deletion-fixtures';
import type { Cluster } from '../../api/cluster';
import type { FluxObject } from '../../flux/object';
import { isUnusedChart, leftoverCandidatesOf, unclaimed } from './leftovers';

const APPS = 'Kustomization/flux-system/apps';
const stray = labelled('Service/shop/old', APPS);
const inventory = ['shop_new__Service'];

function accused(objects: FluxObject[], found = [stray], cluster = healthyCluster(), ...others: Cluster[]): string[] {
  const { view } = fleetOf(objects, [cluster, ...others]);
  const { candidates, certain } = leftoverCandidatesOf(view, cluster, found[0]?.owner ?? refOf(APPS), found);
  return certain ? unclaimed(view, 'folly', candidates).map(({ name }) => name) : [];
}

const withKustomizations = (more: Partial<Cluster['kinds'][number]>): Cluster =>
  healthyCluster({ kinds: [{ kind: 'Kustomization', version: 'v1', mode: 'watch', namespaces: null, ...more }] });

test('what a settled inventory lacks, or whose owner is gone, is a leftover', () => {
  expect(accused([flux(APPS, { inventory })], [stray, labelled('Service/shop/new', APPS)])).toEqual(['old']);
  expect(accused([flux(APPS, { inventory, spec: { suspend: true }, metadata: { generation: 2 } })])).toEqual(['old']);
  expect(accused([])).toEqual(['old']);
});

test.each<[string, FluxObject[]]>([
  ['an apply is in flight', [flux(APPS, { inventory, ready: { status: 'Unknown', reason: 'Progressing' } })]],
  ['an apply failed', [flux(APPS, { inventory, ready: { status: 'False', reason: 'ReconciliationFailed' } })]],
  ['a new spec is not yet observed', [flux(APPS, { inventory, metadata: { generation: 2 } })]],
  ['the owner is being deleted', [flux(APPS, { inventory, metadata: { deletionTimestamp: '2026-03-01T00:00:00Z' } })]],
  ['the owner has no inventory', [flux(APPS)]],
  ['the owner applies to another cluster', [flux(APPS, { inventory, spec: { kubeConfig: {} } })]],
  [
    'another owner lists it',
    [flux(APPS, { inventory }), flux('Kustomization/x/next', { inventory: ['shop_old__Service'] })],
  ],
])('nothing is reported as a leftover when %s', (_, objects) => expect(accused(objects)).toEqual([]));

test.each<[string, Cluster]>([
  ['may not be read', withKustomizations({ mode: 'forbidden' })],
  ['is outside the namespaces that may be read', withKustomizations({ namespaces: ['shop'] })],
  ['is not being heard from', withKustomizations({ mode: 'failing' })],
  ['is of a kind that this cluster does not serve', healthyCluster({ kinds: [] })],
])('an owner that %s is not gone', (_, cluster) => expect(accused([], [stray], cluster)).toEqual([]));

test('an owner on a hub accounts for its objects, and another of the same name does not', () => {
  const onHub = (spec: object, state: Cluster['state'] = 'connected'): string[] =>
    accused(
      [flux(APPS, { cluster: 'hub', spec: { ...spec } })],
      [stray],
      healthyCluster(),
      healthyCluster({ name: 'hub', state }),
    );
  expect(onHub({ kubeConfig: {} })).toEqual([]);
  expect(onHub({}, 'connecting')).toEqual([]);
  expect(onHub({})).toEqual(['old']);
});

test('escaped names, a namespace on a cluster-scoped id, and a kind served twice all match', () => {
  const ids = [
    '_system__web_rbac.authorization.k8s.io_ClusterRole',
    'shop_acme_cert-manager.io_ClusterIssuer',
    '_shop__Namespace',
  ];
  const found = [
    labelled('ClusterRole.rbac.authorization.k8s.io//system:web', APPS),
    labelled('ClusterIssuer.cert-manager.io//acme', APPS),
    labelled('Namespace//shop', APPS, { uid: 'same' }),
    labelled('Project.project.openshift.io//shop', APPS, { uid: 'same' }),
  ];
  expect(accused([flux(APPS, { inventory: ids })], found)).toEqual([]);
});

test('a chart is unused only if every release can be seen and git does not declare it', () => {
  const id = 'HelmChart/flux-system/shop-web';
  const unused = (objects: FluxObject[], cluster = healthyCluster()): boolean =>
    isUnusedChart(fleetOf(objects, [cluster]).view, cluster, refOf(id));
  const chart = { spec: { chart: 'web', sourceRef: { name: 'charts', namespace: 'flux-system' } } };
  const labels = { 'kustomize.toolkit.fluxcd.io/name': 'apps', 'kustomize.toolkit.fluxcd.io/namespace': 'flux-system' };
  const narrow = healthyCluster({ kinds: [{ kind: 'HelmRelease', version: 'v2', mode: 'watch', namespaces: ['a'] }] });
  expect(unused([flux(id)])).toBe(true);
  expect(unused([flux(id), flux('HelmRelease/shop/web', { spec: { chart } })])).toBe(false);
  expect(unused([flux(id, { metadata: { labels } })])).toBe(false);
  expect(unused([flux(id)], narrow)).toBe(false);

  const listing = { inventory: ['flux-system_shop-web_source.toolkit.fluxcd.io_HelmChart'] };
  const rendered = flux(id, {
    metadata: { labels: { 'helm.toolkit.fluxcd.io/name': 'umbrella', 'helm.toolkit.fluxcd.io/namespace': 'shop' } },
  });
  expect(unused([flux(id), flux(APPS, listing)])).toBe(false);
  expect(unused([rendered, flux('HelmRelease/shop/umbrella', listing)])).toBe(false);
  expect(unused([rendered, flux('HelmRelease/shop/umbrella')])).toBe(false);
  expect(unused([rendered, flux('HelmRelease/shop/umbrella', { inventory: [] })])).toBe(true);
});
