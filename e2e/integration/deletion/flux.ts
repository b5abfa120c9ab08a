import { expect, test } from 'vitest';
import { configMap, dependsOn, helmRelease, manifest, namespace } from '../../../lib/demo/world/manifests';
import { claim, type DeletionLab, held, idOf, withMetadata } from '../../support/deletion-lab';

export function fluxCases(rig: () => DeletionLab): void {
  const failUninstall = (id: string, message: string): void =>
    rig().lab.world.fail(`HelmRelease/${id}`, { reason: 'UninstallFailed', message });

  test('a cleanup that needs releases which went first is one incident, and the offered command ends it', async () => {
    const { folly, deliver, incident, paste, cleared } = rig();
    const releases = [
      helmRelease('analytics/warehouse'),
      helmRelease('analytics/reports', dependsOn('analytics/warehouse')),
    ];
    await deliver('analytics', [namespace('analytics'), ...releases]);
    await folly.ready('HelmRelease/analytics/reports');
    failUninstall('analytics/reports', 'pre-delete hooks failed: job reports-cleanup failed: BackoffLimitExceeded');
    await deliver('analytics', [namespace('analytics')]);

    const { type, diagnosis } = await incident('dependency-removed-first', 'HelmRelease/analytics/reports');
    expect(type).toBe('removal');
    expect(diagnosis.summary).toContain('analytics/warehouse');
    expect(diagnosis.commands[0]).toContain('logs job/reports-cleanup');
    await paste(diagnosis.commands[1]);
    await cleared('terminating', 'HelmRelease/analytics/reports');
  });

  test('a pre-delete hook that keeps failing', async () => {
    const { folly, install, stuck } = rig();
    await install('hooked/backup');
    failUninstall('hooked/backup', 'pre-delete hooks failed: job backup-final failed: BackoffLimitExceeded');
    await folly.delete('HelmRelease/hooked/backup');
    const { advice, blockedBy } = await stuck('HelmRelease/hooked/backup', 'uninstall-hook-failed');
    expect(blockedBy).toEqual([]);
    expect(advice).toMatchObject([{ name: 'finalizers.fluxcd.io', controller: 'running' }]);
  });

  test('a release that is refused its uninstall holds its Namespace', async () => {
    const { folly, install, stuck } = rig();
    await install('tenant-a/shop');
    failUninstall(
      'tenant-a/shop',
      'secrets is forbidden: User "system:serviceaccount:tenant-a:applier" cannot list resource "secrets"',
    );
    await folly.delete('Namespace/tenant-a');
    expect((await stuck('Namespace/tenant-a', 'cleanup-forbidden')).blockedBy.map(idOf)).toEqual([
      'HelmRelease/tenant-a/shop',
    ]);
  });

  test('a parent release leads to the child whose remote cluster is gone', async () => {
    const { folly, install, stuck } = rig();
    await install('hub/guest', {}, [helmRelease('hub/guest-cni', { kubeConfig: { secretRef: { name: 'guest' } } })]);
    await folly.ready('HelmRelease/hub/guest-cni');
    failUninstall('hub/guest-cni', 'Kubernetes cluster unreachable: dial tcp 192.0.2.7:6443: i/o timeout');
    failUninstall('hub/guest', 'pre-delete hooks failed: timed out waiting for the condition');
    await folly.delete('HelmRelease/hub/guest-cni');
    await folly.delete('HelmRelease/hub/guest');
    expect((await stuck('HelmRelease/hub/guest', 'remote-cluster-unreachable')).blockedBy.map(idOf)).toEqual([
      'HelmRelease/hub/guest-cni',
    ]);
  });

  test('a Kustomization that cannot prune, removed from under its dependent, is one incident', async () => {
    const { lab, folly, deliver, stuck, incident, headway } = rig();
    await deliver('torn', [namespace('torn'), configMap('torn/settings')]);
    await deliver('leaning', [], dependsOn('torn'));
    lab.world.fail('Kustomization/flux-system/torn', { reason: 'PruneFailed', message: 'configmaps is forbidden' });
    await folly.delete('Kustomization/torn');
    expect((await stuck('Kustomization/flux-system/torn', 'prune-pending')).diagnosis?.remedy).toContain(
      'deletionPolicy: Orphan',
    );
    const raised = await incident('removed-before-dependents', 'Kustomization/flux-system/torn');
    expect(raised.affected.map(idOf)).toEqual(['Kustomization/flux-system/leaning']);
    const { items } = await headway.get('incidents');
    expect(items.filter(({ root }: typeof raised) => root.name === 'torn')).toHaveLength(1);
  });

  test('what a renamed Kustomization pruned is stuck while the new one is green', async () => {
    const { folly, deliver, stuck } = rig();
    const manifests = [held(configMap('renaming/state'))];
    await folly.apply(namespace('renaming'));
    await deliver('old-name', manifests);
    await folly.delete('Kustomization/old-name');
    await folly.gone('Kustomization/old-name');
    await deliver('new-name', manifests);
    await folly.ready('Kustomization/new-name');
    await stuck('ConfigMap/renaming/state', 'finalizer-pending');
  });

  test('children that outlive their release are stuck, with what forcing them would abandon', async () => {
    const { folly, define, install, stuck } = rig();
    await define('cluster.x-k8s.io', 'Machine');
    await install('capi/pool', {}, [
      held(manifest('cluster.x-k8s.io/v1', 'Machine', 'capi/m1'), 'machine.cluster.x-k8s.io'),
    ]);
    await folly.delete('HelmRelease/capi/pool');
    await folly.gone('HelmRelease/capi/pool');
    const { advice } = await stuck('Machine/capi/m1', 'finalizer-pending');
    expect(advice).toMatchObject([{ controller: 'unknown', abandons: expect.stringContaining('costing money') }]);
  });

  test('the removal preview says what Flux then does', async () => {
    const { folly, deliver, headway } = rig();
    const kept = withMetadata(configMap('stack/kept'), {
      annotations: { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' },
    });
    await folly.apply(namespace('stack'));
    await deliver('stack', [
      kept,
      claim('stack/data'),
      helmRelease('stack/db'),
      helmRelease('stack/web', dependsOn('stack/db')),
    ]);
    await deliver('stack-extras', [], dependsOn('stack'));
    await folly.ready('HelmRelease/stack/web');

    const url = 'removal?target=folly/Kustomization/flux-system/stack';
    const preview = await headway.waitFor(
      url,
      ({ orphaned, pruned }) => orphaned.total === 1 && pruned.total === 9,
      90_000,
    );
    expect(preview.orphaned.items.map(idOf)).toEqual(['ConfigMap/stack/kept']);
    expect(preview.data.items.map(idOf)).toEqual(['PersistentVolumeClaim/stack/data']);
    expect(preview.dependents.items.map(idOf)).toEqual(['Kustomization/flux-system/stack-extras']);
    expect(preview.waves.flat().map(idOf)).toEqual([
      'HelmRelease/stack/web',
      'HelmRelease/stack/db',
      'Kustomization/flux-system/stack',
    ]);

    await folly.delete('Kustomization/stack');
    for (const id of preview.pruned.items.map(idOf)) await folly.gone(id);
    expect(await folly.find(kept)).not.toBeNull();
  });

  test('the removal preview names a bad or missing target', async () => {
    const answer = async (query: string): Promise<unknown> => (await rig().headway.request(`removal${query}`)).json();
    expect(await answer('')).toMatchObject({ status: 400, detail: expect.stringContaining('target') });
    expect(await answer('?target=apps')).toMatchObject({
      status: 400,
      detail: expect.stringContaining('cluster/Kind'),
    });
    expect(await answer('?target=folly/Kustomization/flux-system/absent')).toMatchObject({ status: 404 });
  });
}
