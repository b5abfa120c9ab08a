import { expect, test, vi } from 'vitest';
import { conditionOf } from '../../../lib/demo/controllers/flux-api';
import { configMap, manifest, namespace, service } from '../../../lib/demo/world/manifests';
import { clusterScoped, type DeletionLab, idOf, withMetadata } from '../../support/deletion-lab';

const RBAC = 'rbac.authorization.k8s.io/v1';
const ADMISSION = 'admissionregistration.k8s.io/v1';

const labelsOf = (
  name: string,
  group = 'kustomize',
  namespace = 'flux-system',
): { labels: Record<string, string> } => ({
  labels: { [`${group}.toolkit.fluxcd.io/name`]: name, [`${group}.toolkit.fluxcd.io/namespace`]: namespace },
});

export function leftoverCases(rig: () => DeletionLab): void {
  test('a renamed Service stays with prune off, and after prune is turned on, until it is deleted', async () => {
    const { deliver, leftover, headway, paste, cleared, folly } = rig();
    await deliver('edge', [namespace('edge'), service('edge/cache')], { prune: false });
    const renamed = [namespace('edge'), service('edge/edge-cache')];
    await deliver('edge', renamed, { prune: false });
    const { owner, diagnosis } = await leftover('Service/edge/cache');
    expect(idOf(owner)).toBe('Kustomization/flux-system/edge');
    expect(diagnosis).toMatchObject({ cause: 'prune-off', remedy: expect.stringContaining('will not remove it') });
    expect((await headway.get('prune-off')).items.map(idOf)).toContain('Kustomization/flux-system/edge');

    await deliver('edge', renamed, { prune: true });
    expect(await folly.find('Service/edge/cache')).not.toBeNull();
    await leftover('Service/edge/cache');
    await paste(diagnosis.commands.at(-1));
    await cleared('leftovers', 'Service/edge/cache');
  });

  test('a Namespace that opts out of pruning', async () => {
    const { deliver, leftover } = rig();
    await deliver('tenants', [namespace('departed', { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' })]);
    await deliver('tenants', []);
    expect((await leftover('Namespace/departed')).diagnosis).toMatchObject({
      cause: 'prune-disabled',
      remedy: expect.stringContaining('claims included'),
    });
  });

  test('a Namespace is no leftover while it holds what Flux manages', async () => {
    const { deliver, leftover, headway } = rig();
    await deliver('spaces', [namespace('inhabited'), namespace('vacated')], { prune: false });
    await deliver('inhabitant', [configMap('inhabited/settings')]);
    await deliver('spaces', [], { prune: false });
    await leftover('Namespace/vacated');
    expect((await headway.get('leftovers?kind=Namespace')).items.map(idOf)).not.toContain('Namespace/inhabited');
    await deliver('inhabitant', []);
    await leftover('Namespace/inhabited');
  });

  test('a leftover stays known when its owner fails, and is not offered for deletion meanwhile', async () => {
    const { folly, deliver, leftover, headway } = rig();
    await deliver('brittle', [namespace('brittle'), configMap('brittle/old')], { prune: false });
    await deliver('brittle', [namespace('brittle')], { prune: false });
    expect((await leftover('ConfigMap/brittle/old')).diagnosis.commands.at(-1)).toContain(' delete ');
    await folly.break('Kustomization/brittle', { reason: 'BuildFailed', message: 'no such file' });
    const { items } = await headway.waitFor(
      'leftovers?namespace=brittle',
      ({ items }) => items[0]?.diagnosis.commands.length !== 2,
    );
    expect(items).toMatchObject([{ name: 'old', diagnosis: { commands: [expect.stringContaining(' get ')] } }]);
  });

  test('owners deleted while suspended or with prune off, and the chart of a suspended release', async () => {
    const { folly, deliver, install, leftover, headway } = rig();
    await folly.apply(namespace('dropped'));
    await deliver('asleep', [configMap('dropped/a')]);
    await deliver('lenient', [configMap('dropped/b')], { prune: false });
    await install('dropped/dozing');
    for (const id of ['Kustomization/flux-system/asleep', 'HelmRelease/dropped/dozing']) {
      await folly.patch(id, { spec: { suspend: true } });
      await headway.waitFor(`resources/folly/${id}`, ({ status }) => status === 'suspended');
      await folly.delete(id);
    }
    await folly.delete('Kustomization/lenient');
    expect((await leftover('ConfigMap/dropped/a')).diagnosis.cause).toBe('owner-deleted-suspended');
    expect((await leftover('ConfigMap/dropped/b')).diagnosis.cause).toBe('owner-deleted-prune-off');
    expect((await leftover('Deployment/dropped/dozing')).diagnosis.cause).toBe('owner-deleted-suspended');
    const chart = await leftover('HelmChart/flux-system/dropped-dozing');
    expect([chart.diagnosis.cause, idOf(chart.owner)]).toEqual(['chart-unused', 'HelmRelease/dropped/dozing']);
  });

  test("a release that lost its ServiceAccount or Helm's record leaves its cluster-scoped objects", async () => {
    const { folly, install, leftover } = rig();
    await folly.apply(manifest('v1', 'ServiceAccount', 'no-account/applier'));
    await install('no-account/agent', { serviceAccountName: 'applier' }, [clusterScoped(RBAC, 'ClusterRole', 'agent')]);
    await install('no-record/scanner', {}, [clusterScoped(RBAC, 'ClusterRole', 'scanner')]);
    // The namespace controller deletes kinds in no fixed order; this is the order that does harm.
    await folly.delete('ServiceAccount/no-account/applier');
    await folly.delete('Secret/no-record/sh.helm.release.v1.scanner.v1');
    for (const name of ['no-account', 'no-record']) await folly.delete(`Namespace/${name}`);
    for (const name of ['agent', 'scanner'])
      expect((await leftover(`ClusterRole/${name}`)).diagnosis.cause).toBe('owner-gone');
  });

  test('a prune that admission refused is forgotten by Flux, and found', async () => {
    const { folly, deliver, leftover } = rig();
    const resourceRules = [
      {
        apiGroups: [''],
        apiVersions: ['v1'],
        operations: ['DELETE'],
        resources: ['configmaps'],
        resourceNames: ['guarded'],
      },
    ];
    await folly.apply([
      clusterScoped(ADMISSION, 'ValidatingAdmissionPolicy', 'guard', {
        spec: { matchConstraints: { resourceRules }, validations: [{ expression: 'false' }] },
      }),
      clusterScoped(ADMISSION, 'ValidatingAdmissionPolicyBinding', 'guard', {
        spec: { policyName: 'guard', validationActions: ['Deny'] },
      }),
    ]);
    await deliver('policed', [namespace('policed'), configMap('policed/guarded')]);
    await folly.ready('Kustomization/policed');
    const dryRun = (): Promise<unknown> =>
      folly.server.request('DELETE', '/api/v1/namespaces/policed/configmaps/guarded?dryRun=All').catch(String);
    // The API server loads a policy a moment after it is stored, and only the policy's own refusal shows that it has.
    const refusal = expect.stringContaining("with binding 'guard' denied request");
    await vi.waitFor(async () => expect(await dryRun()).toEqual(refusal), { timeout: 60_000, interval: 300 });

    const pruning = await deliver('policed', [namespace('policed')]);
    expect(conditionOf(pruning, 'Ready')).toMatchObject({ reason: 'PruneFailed', message: refusal });
    await folly.reconcile('Kustomization/policed');
    expect((await leftover('ConfigMap/policed/guarded')).diagnosis.cause).toBe('not-in-inventory');
  });

  test('nothing is accused falsely', async () => {
    const { folly, deliver, install, leftover, headway } = rig();
    await deliver('innocent', [
      namespace('innocent'),
      service('innocent/web'),
      manifest(RBAC, 'Role', 'innocent/system:web:reader'),
    ]);
    await deliver('half-applied', []);
    await folly.break('Kustomization/half-applied', { reason: 'ReconciliationFailed', message: 'dry-run failed' });
    await deliver('far-away', [], { kubeConfig: { secretRef: { name: 'other' } } });
    await install('innocent/app');
    const { uid } = (await folly.get('Service/innocent/web')).metadata;
    const ownerReferences = [{ apiVersion: 'v1', kind: 'Service', name: 'web', uid }];
    await folly.apply(
      withMetadata(manifest('v1', 'Secret', 'innocent/copied'), labelsOf('innocent')),
      'external-secrets',
    );
    await folly.apply([
      withMetadata(manifest('v1', 'Endpoints', 'innocent/web'), labelsOf('innocent')),
      withMetadata(configMap('innocent/generated'), { ...labelsOf('innocent'), ownerReferences }),
      withMetadata(configMap('innocent/hook'), {
        ...labelsOf('app', 'helm', 'innocent'),
        annotations: { 'helm.sh/hook': 'pre-install' },
      }),
      withMetadata(configMap('innocent/new'), labelsOf('half-applied')),
      withMetadata(configMap('innocent/remote'), labelsOf('far-away')),
      withMetadata(configMap('innocent/guilty'), labelsOf('innocent')),
    ]);
    await leftover('ConfigMap/innocent/guilty');
    // A second one, made after the first was found, is found only once every kind has been swept again.
    await folly.apply(withMetadata(configMap('innocent/guilty-too'), labelsOf('innocent')));
    await leftover('ConfigMap/innocent/guilty-too');
    const { items, covers } = await headway.get('leftovers?namespace=innocent');
    expect(covers.omissions).toContainEqual(
      expect.objectContaining({ summary: expect.stringMatching(/left behind cannot be told/) }),
    );
    expect(items.map(idOf)).toEqual(['ConfigMap/innocent/guilty', 'ConfigMap/innocent/guilty-too']);
  });
}
