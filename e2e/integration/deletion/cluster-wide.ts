import { expect, test } from 'vitest';
import type { Coverage } from '../../../lib/api/deletion';
import { configMap, namespace, ociRepository } from '../../../lib/demo/world/manifests';
import { until } from '../../lab/until';
import { clusterScoped, type DeletionLab, held, idOf, withMetadata } from '../../support/deletion-lab';
import { grant } from '../../support/kube-objects';
import { startScannedFleet } from '../../support/scanned-fleet';

export function clusterWideCases(rig: () => DeletionLab): void {
  test('with few rights, it lists what was not checked, pages through the rest, and clears between sweeps', async () => {
    const { lab, folly } = rig();
    const { request } = folly.server;
    await grant(request, { user: 'tenant', verbs: ['list'], apiGroups: [''], resources: ['configmaps'] });
    await grant(request, {
      user: 'tenant',
      verbs: ['list'],
      apiGroups: [''],
      resources: ['secrets'],
      namespace: 'default',
    });
    await grant(request, { user: 'tenant', verbs: ['list', 'watch'], apiGroups: ['source.toolkit.fluxcd.io'] });
    const labels = {
      'kustomize.toolkit.fluxcd.io/name': 'unreadable',
      'kustomize.toolkit.fluxcd.io/namespace': 'flux-system',
    };
    const last = held(configMap('zz/z'));
    await folly.apply([last, withMetadata(configMap('zz/owned'), { labels })]);
    await folly.delete(last);
    const fill = async (lane: number): Promise<void> => {
      for (let n = 0; n < 65; n++)
        await request('POST', '/api/v1/namespaces/zz/configmaps', { metadata: { name: `c${lane}-${n}` } });
    };
    await Promise.all([0, 1, 2, 3, 4, 5, 6, 7].map(fill));

    const tenant = startScannedFleet({
      kubeconfig: await lab.plane.kubeconfigOf('tenant'),
      namespace: ['default'],
      intervalMs: 3_600_000,
    });
    try {
      const { notChecked, kinds } = await until(
        () => tenant.scans.coverage().find(({ sweptAt }) => sweptAt),
        'a sweep',
      );
      expect(kinds).toBe(7);
      expect(notChecked).toContainEqual({ resource: 'pods', reason: 'forbidden', message: 'May not be listed.' });
      expect(notChecked).toContainEqual({
        resource: 'secrets',
        reason: 'forbidden',
        message: 'May be listed only in default.',
      });
      const isListed = (): boolean => tenant.found('folly').terminating.map(idOf).includes('ConfigMap/zz/z');
      expect(isListed()).toBe(true);
      await folly.patch(last, { metadata: { finalizers: null } });
      await until(() => !isListed(), 'the ConfigMap to clear');
      expect(tenant.found('folly').leftovers).toEqual([]);
      expect(tenant.errors).toEqual([]);
    } finally {
      await tenant.stop();
    }
  });

  test('Flux objects lead to the controller that was removed before them, and so do their Namespace and CRD', async () => {
    const { folly, deliver, stuck, incident, cleared } = rig();
    await deliver('stranded', []);
    await folly.apply(ociRepository('skipped/manifests'));
    await folly.ready('OCIRepository/skipped/manifests');
    for (const name of ['kustomize-controller', 'source-controller'] as const)
      await folly.setController(name, { replicas: 0 });
    await folly.delete('Deployment/flux-system/source-controller');
    const crd = 'CustomResourceDefinition/ocirepositories.source.toolkit.fluxcd.io';
    for (const id of ['Kustomization/stranded', 'Namespace/skipped', crd]) await folly.delete(id);

    const { blockedBy, advice } = await stuck('Kustomization/flux-system/stranded', 'flux-controller-absent');
    expect(blockedBy.map(idOf)).toEqual(['Deployment/flux-system/kustomize-controller']);
    expect(advice[0]?.controller).toBe('not-running');
    for (const id of ['Namespace/skipped', crd]) {
      expect((await stuck(id, 'flux-controller-absent')).blockedBy.map(idOf)).toEqual([
        'Deployment/flux-system/source-controller',
      ]);
    }
    expect((await stuck('OCIRepository/skipped/manifests', 'flux-controller-absent')).advice[0]?.abandons).toContain(
      'Next to nothing',
    );
    const { affected } = await incident('controller-down', 'Deployment/flux-system/source-controller');
    expect(affected.map(idOf)).toEqual(
      expect.arrayContaining(['OCIRepository/skipped/manifests', 'Namespace/skipped', crd]),
    );

    await folly.setController('kustomize-controller', { replicas: 1 });
    await cleared('terminating', 'Kustomization/flux-system/stranded');
  });

  test('a Namespace leads to the unavailable APIService, whose kinds are listed as not checked', async () => {
    const { folly, stuck, headway } = rig();
    const spec = { group: 'metrics.example.com', version: 'v1', groupPriorityMinimum: 100, versionPriority: 100 };
    const behind = { service: { namespace: 'default', name: 'absent' }, insecureSkipTLSVerify: true };
    await folly.apply([
      namespace('empty'),
      clusterScoped('apiregistration.k8s.io/v1', 'APIService', 'v1.metrics.example.com', {
        spec: { ...spec, ...behind },
      }),
    ]);
    const { coverage } = await headway.waitFor(
      'leftovers',
      (answer: { coverage: Coverage[] }) => answer.coverage[0]?.notChecked.length,
      90_000,
    );
    expect(coverage[0].notChecked).toMatchObject([{ resource: 'metrics.example.com/v1', reason: 'unavailable' }]);
    await folly.delete('Namespace/empty');
    const { blockedBy, diagnosis } = await stuck('Namespace/empty', 'api-service-unavailable');
    expect(blockedBy.map(idOf)).toEqual(['APIService/v1.metrics.example.com']);
    expect(diagnosis?.remedy).toContain('Service default/absent');
  });

  test('when the server dies, findings stay as the last known, and coverage says so', async () => {
    const { folly, headway, terminating, leftover } = rig();
    await folly.server.kill();
    const isStale = ({ stale }: { stale: boolean }): boolean => stale;
    await headway.waitFor('terminating', ({ items, coverage }) => coverage[0].problem && items.every(isStale), 90_000);
    expect((await terminating('Namespace/empty')).stale).toBe(true);
    await leftover('Namespace/departed');
  });
}
