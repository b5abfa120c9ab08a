import { expect } from 'vitest';
import type { Case } from '../support/case';
import type { Driver } from '../support/driver';
import { claim, configMap, dependsOn, helmRelease, service, yaml } from '../support/manifests';
import { APPLIED, APPS, change, deliver, deliverRelease, RELEASE, release, SCANNING, warns, web } from './steps';
import { AS_TENANT, grant } from './tenant';

const DATA = 'PersistentVolumeClaim/data';
const KEEP = { annotations: { 'helm.sh/resource-policy': 'keep' } };
const NO_PRUNE = { annotations: { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' } };

const uidOfClaim = (t: Driver) => t.read(async ({ folly }) => (await folly.get(DATA)).metadata.uid);

async function renameService(t: Driver, prune: boolean) {
  await deliver(t, { 'apps/cache.yaml': yaml(service('cache')) }, { prune });
  const sha = await change(t, 'Rename the cache', { 'apps/cache.yaml': yaml(service('edge-cache')) });
  await t.onCluster(async ({ folly }) => {
    await folly.has('Service/edge-cache', {});
    await folly.has('Service/cache', prune ? null : {});
  });
  return sha;
}

/** One Kustomization for each of these specs, each with a ConfigMap and a claim of its name. */
async function removeEach(t: Driver, specs: Record<string, [spec: object, deletes: boolean]>) {
  const names = Object.keys(specs);
  await t.push(
    'Begin',
    Object.fromEntries(names.map((name) => [`${name}/all.yaml`, yaml(configMap(name), claim(name))])),
  );
  await t.addGitRepository();
  for (const [name, [spec]] of Object.entries(specs)) await t.addKustomization(name, spec);
  for (const [name, [, deletes]] of Object.entries(specs)) {
    const objects = [`ConfigMap/${name}`, `PersistentVolumeClaim/${name}`];
    expect(await t.removesAsPreviewed(`Kustomization/${name}`), name).toMatchObject(
      deletes ? { pruned: objects, orphaned: [], data: [objects[1]] } : { pruned: [], orphaned: objects, data: [] },
    );
  }
}

const twoReleases = (first: object[], second: object[]) => ({
  'apps/web.yaml': yaml(helmRelease('web', { values: { extra: first } })),
  'apps/shop.yaml': yaml(helmRelease('shop', { values: { extra: second } })),
});

export const DELETION_CASES: Case[] = [
  {
    name: 'rename-pruned',
    title: 'a Service is renamed with prune on',
    settings: SCANNING,
    standIn: true,
    async run(t) {
      const sha = await renameService(t, true);
      expect((await t.preview(APPS)).pruned).toEqual(['Service/edge-cache']);
      await t.shows({ leftovers: [], verdict: 'ok', commit: [sha, 'applied', 0] });
      await t.removesAsPreviewed(APPS);
    },
  },
  {
    name: 'rename-left',
    title: 'a Service is renamed with prune off, and turning prune on does not remove the old one',
    settings: SCANNING,
    standIn: true,
    async run(t) {
      await renameService(t, false);
      await t.shows({ leftovers: ['prune-off Service/cache'], verdict: 'attention' });
      await t.addKustomization('apps', { prune: true });
      expect((await t.removesAsPreviewed(APPS)).pruned).toEqual(['Service/edge-cache']);
      await t.onCluster(({ folly }) => folly.has('Service/cache', {}));
      await t.shows({ leftovers: ['owner-gone Service/cache'], verdict: 'attention' });
    },
  },
  {
    name: 'deletion-policies',
    title: 'each deletionPolicy deletes what the preview says',
    settings: SCANNING,
    standIn: true,
    run: (t) =>
      removeEach(t, {
        'mirror-on': [{ prune: true, deletionPolicy: 'MirrorPrune' }, true],
        'mirror-off': [{ prune: false, deletionPolicy: 'MirrorPrune' }, false],
        delete: [{ prune: false, deletionPolicy: 'Delete' }, true],
        orphan: [{ prune: true, deletionPolicy: 'Orphan' }, false],
        wait: [{ prune: false, deletionPolicy: 'WaitForTermination' }, true],
      }),
  },
  {
    name: 'remove-parent',
    title: 'a parent goes with its child and its release, but for what opts out or is suspended',
    settings: SCANNING,
    async run(t) {
      await deliverRelease(t, {
        ...release({ values: { extra: [configMap('chart'), configMap('chart-kept', {}, KEEP)] } }),
        'apps/children.yaml': yaml(t.kustomization('child'), t.kustomization('paused')),
        'child/all.yaml': yaml(claim('data'), claim('data-kept', NO_PRUNE)),
        'paused/all.yaml': yaml(configMap('paused')),
      });
      await t.onCluster(async ({ folly }) => {
        for (const name of ['child', 'paused']) await folly.reaches(`Kustomization/${name}`, APPLIED);
      });
      await t.acts('suspend', 'Kustomization/paused', {}, 'succeeded', 'Suspended');
      expect(await t.removesAsPreviewed(APPS)).toMatchObject({
        orphaned: ['ConfigMap/chart-kept', 'ConfigMap/paused', 'PersistentVolumeClaim/data-kept'],
        data: ['PersistentVolumeClaim/data'],
      });
    },
  },
  {
    name: 'move-between-kustomizations',
    title: 'a claim moves to another Kustomization, and stays when the first is removed',
    settings: SCANNING,
    async run(t) {
      await deliver(t, {
        ...web('3.9'),
        'apps/data.yaml': yaml(claim('data')),
        'storage/all.yaml': yaml(configMap('storage')),
      });
      await t.addKustomization('storage');
      await t.acts('suspend', APPS, {}, 'succeeded', 'Suspended');
      const sha = await t.push('Move the claim', { 'apps/data.yaml': null, 'storage/data.yaml': yaml(claim('data')) });
      const uid = await uidOfClaim(t);
      await t.fetch(({ folly }) => folly.reaches('Kustomization/storage', APPLIED, sha));
      await t.acts('resume', APPS, {}, 'succeeded', sha.slice(0, 7));
      expect(await uidOfClaim(t)).toBe(uid);
      await t.shows({ leftovers: [], verdict: 'ok', commit: [sha, 'applied', 0] });
      expect((await t.removesAsPreviewed(APPS)).data).toEqual([]);
      expect((await t.removesAsPreviewed('Kustomization/storage')).data).toEqual(['PersistentVolumeClaim/data']);
    },
  },
  {
    name: 'move-recreates',
    title: 'a claim moves in one commit, so that it is pruned and recreated',
    async run(t) {
      await deliver(t, {
        ...web('3.9'),
        'apps/data.yaml': yaml(claim('data')),
        'storage/all.yaml': yaml(configMap('storage')),
      });
      await t.addKustomization('storage', dependsOn('apps'));
      const uid = await uidOfClaim(t);
      await t.push('Move the claim', { 'apps/data.yaml': null, 'storage/data.yaml': yaml(claim('data')) });
      await t.fetch(async ({ folly }) => {
        await folly.has(DATA, { metadata: { uid: expect.not.stringMatching(uid) } });
        await folly.reaches('Kustomization/storage', APPLIED);
      });
      await t.showsHistory(
        /PersistentVolumeClaim \S+data was pruned by Kustomization \S+apps and recreated by Kustomization \S+storage/,
      );
    },
  },
  {
    name: 'two-inventories',
    title: 'two Kustomizations list a claim, and the last to have run deletes it',
    settings: SCANNING,
    async run(t) {
      await deliver(t, { 'apps/all.yaml': yaml(claim('data')), 'storage/all.yaml': yaml(claim('data')) });
      await t.addKustomization('storage');
      await t.shows(warns(APPS, 'shared-object', /apps and \S+storage both apply PersistentVolumeClaim \S+data/));
      const preview = await t.preview(APPS);
      expect(preview).toMatchObject({ data: [DATA], dependents: ['Kustomization/storage'] });
      await t.onCluster(({ folly }) => folly.reconcile(APPS));
      expect(await t.delete(APPS)).toEqual(preview.pruned);
    },
  },
  {
    name: 'kept-by-hand',
    title: "Helm's mark `keep` saves a claim only where a chart has it",
    settings: SCANNING,
    async run(t) {
      const extra = [claim('data'), claim('kept', KEEP)];
      await deliverRelease(t, {
        ...release({ install: { disableWait: true }, values: { extra } }),
        'apps/own.yaml': yaml(claim('own', KEEP)),
      });
      await t.onCluster(({ folly }) => folly.patch(DATA, { metadata: KEEP }, 'kubectl-annotate'));
      expect(await t.removesAsPreviewed(APPS)).toMatchObject({
        data: [DATA, 'PersistentVolumeClaim/own'],
        orphaned: ['PersistentVolumeClaim/kept'],
      });
    },
  },
  {
    name: 'claim-in-two-releases',
    title: 'a claim goes with the first of two releases, although the second has taken it over and marked it',
    settings: SCANNING,
    async run(t) {
      const second = (extra: object[]) => ({
        'apps/shop.yaml': yaml(helmRelease('shop', { upgrade: { disableWait: true }, values: { extra } })),
      });
      await deliverRelease(t, {
        ...release({ install: { disableWait: true }, values: { extra: [claim('data')] } }),
        ...second([]),
      });
      await t.onCluster(({ folly }) => folly.reaches('HelmRelease/shop', 'InstallSucceeded'));
      await change(t, 'Move the claim', second([claim('data', KEEP)]));
      await t.onCluster(async ({ folly }) => {
        await folly.reaches('HelmRelease/shop', 'UpgradeSucceeded');
        await folly.has(DATA, { metadata: KEEP });
      });
      expect(await t.removesAsPreviewed(RELEASE)).toMatchObject({ data: [DATA], dependents: ['HelmRelease/shop'] });
    },
  },
  {
    name: 'move-between-releases',
    title: 'a ConfigMap is taken over by another release, and goes all the same when the first is removed',
    settings: SCANNING,
    async run(t) {
      const shared = [configMap('shared')];
      await deliverRelease(t, twoReleases(shared, []));
      await t.onCluster(({ folly }) => folly.reaches('HelmRelease/shop', 'InstallSucceeded'));
      await change(t, 'Move the ConfigMap', twoReleases(shared, shared));
      await t.onCluster(async ({ folly }) => {
        await folly.reaches('HelmRelease/shop', 'UpgradeSucceeded');
        await folly.has('ConfigMap/shared', { metadata: { labels: { 'helm.toolkit.fluxcd.io/name': 'shop' } } });
      });
      expect((await t.removesAsPreviewed(RELEASE)).pruned).toContain('ConfigMap/shared');
    },
  },
  {
    name: 'account-deleted-first',
    title: 'a Kustomization and a release are deleted after their service account',
    settings: SCANNING,
    async run(t) {
      await t.onCluster(({ folly }) => grant(folly, ['*']));
      await t.addHelmRepository();
      await deliver(t, { 'apps/data.yaml': yaml(claim('data')) }, AS_TENANT);
      await t.onCluster(async ({ folly }) => {
        await folly.apply(helmRelease('web', AS_TENANT));
        await folly.reaches(RELEASE, 'InstallSucceeded');
        await folly.delete('ServiceAccount/flux-applier');
      });
      expect((await t.removesAsPreviewed(APPS)).orphaned).toEqual(['PersistentVolumeClaim/data']);
      expect((await t.removesAsPreviewed(RELEASE)).orphaned).toEqual(['Deployment/web']);
      await t.shows({
        leftovers: ['owner-gone Deployment/web', 'owner-gone PersistentVolumeClaim/data'],
        verdict: 'attention',
      });
    },
  },
];
