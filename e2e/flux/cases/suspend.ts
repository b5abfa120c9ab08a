import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import type { Case } from '../support/case';
import type { Driver } from '../support/driver';
import type { Live } from '../support/environment';
import { configMap, dependsOn, GIT_SOURCE, image, object, running, yaml } from '../support/manifests';
import {
  APPLIED,
  APPS,
  change,
  deliver,
  deliverRelease,
  RELEASE,
  release,
  SOURCE,
  WEB,
  WITH_SOURCE,
  web,
} from './steps';

async function suspend(t: Driver, id: string) {
  await t.acts('suspend', id, { reason: 'Maintenance' }, 'succeeded', 'Suspended');
  await t.onCluster(({ folly }) => folly.has(id, { spec: { suspend: true } }));
  await t.shows({ objects: { [id]: 'suspended' } });
  await t.acts('reconcile', id, {}, 'refused', 'is suspended');
}

async function resume(t: Driver, id: string, words = 'Resumed.') {
  await t.acts('resume', id, {}, 'succeeded', words);
  await t.onCluster(async ({ folly }) => expect((await folly.get(id)).spec.suspend).toBeFalsy());
  await t.shows({ objects: { [id]: 'ready' } });
}

const runs = (t: Driver, tag: string) => t.onCluster(({ folly }) => folly.has(WEB, running(image(tag))));

/** A source that is not git. `publish` makes web's manifest with a tag the newest content, and gives the source's spec. */
async function suspendSource(t: Driver, kind: string, publish: (live: Live, tag: string) => Promise<object>) {
  const id = `${kind}/manifests`;
  await t.onCluster(async (live) => {
    await live.folly.apply(
      object(kind, 'manifests', { spec: { interval: '1h', insecure: true, ...(await publish(live, '3.9')) } }),
    );
    await live.folly.reaches(id, 'Succeeded');
  });
  await t.addKustomization('apps', { sourceRef: { kind, name: 'manifests' } });
  await suspend(t, id);
  await t.onCluster((live) => publish(live, '3.10'));
  await t.acts('reconcile', APPS, WITH_SOURCE, 'refused', 'is suspended');
  await runs(t, '3.9');
  await resume(t, id, 'Fetched');
  await runs(t, '3.10');
  await t.shows({ objects: { [APPS]: { status: 'ready', lag: null } }, verdict: 'ok' });
}

export const SUSPEND_CASES: Case[] = [
  {
    name: 'suspend-kustomization',
    title: 'a commit arrives at a suspended Kustomization, and blocks what depends on it',
    standIn: true,
    async run(t) {
      await deliver(t, { ...web('3.9'), 'jobs/settings.yaml': yaml(configMap('jobs')) });
      await t.addKustomization('jobs', dependsOn('apps'));
      await suspend(t, APPS);
      const sha = await t.push('Update web', web('3.10'));
      await t.fetch(({ folly }) => folly.reaches('Kustomization/jobs', 'DependencyNotReady'));
      await runs(t, '3.9');
      await t.shows({
        objects: { [APPS]: { status: 'suspended', lag: 'suspended' }, 'Kustomization/jobs': 'blocked' },
        incidents: [`dependency-suspended ${APPS}`],
        commit: [sha, 'blocked', 1],
      });
      await t.pressesBestAction('succeeded', `Resumed. Applied main@${sha.slice(0, 7)}`);
      await runs(t, '3.10');
      await t.onCluster(({ folly }) => folly.reaches('Kustomization/jobs', APPLIED, sha));
      await t.shows({ incidents: [], verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'suspend-git',
    title: 'a commit is pushed while the GitRepository is suspended',
    standIn: true,
    async run(t) {
      await deliver(t, web('3.9'));
      await suspend(t, SOURCE);
      const sha = await t.push('Update web', web('3.10'));
      await t.shows({ objects: { [APPS]: { status: 'ready', lag: 'suspended' } }, commit: [sha, 'not-fetched', 3] });
      await t.acts('rollout', null, { clusters: ['folly'] }, 'refused', 'is suspended');
      await runs(t, '3.9');
      await resume(t, SOURCE, sha.slice(0, 7));
      await runs(t, '3.10');
      await t.shows({ verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'suspend-release',
    title: "a commit changes a suspended release's values, and its parent leaves it suspended",
    standIn: true,
    async run(t) {
      await deliverRelease(t, release());
      await suspend(t, RELEASE);
      const sha = await change(t, 'Update web', release({ values: { image: { tag: '3.10' } } }));
      await runs(t, '3.9');
      await t.shows({ objects: { [RELEASE]: 'suspended' }, commit: [sha, 'blocked', 1] });
      await resume(t, RELEASE, 'Deployed 1.0.0');
      await t.onCluster(async ({ folly }) => expect(await folly.get(WEB)).toMatchObject(running(image('3.10'))));
      await t.shows({ verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'suspend-undone',
    title: 'git says `suspend: false`, so the parent undoes a suspension, as Headway warned',
    async run(t) {
      await deliverRelease(t, release({ suspend: false }));
      const run = await t.acts('suspend', RELEASE, {}, 'succeeded', 'Suspended');
      expect(run.warnings.map(({ code }) => code)).toEqual(['parent-will-undo']);
      await t.onCluster(async ({ folly }) => {
        await folly.reconcile(APPS);
        await folly.has(RELEASE, { spec: { suspend: false } });
      });
      await t.shows({ objects: { [RELEASE]: 'ready' }, verdict: 'ok' });
    },
  },
  {
    name: 'suspend-charts',
    title: 'a chart is published while its HelmRepository, and then its HelmChart, is suspended',
    async run(t) {
      await deliverRelease(t, release());
      const chart = t.chartOf('web');
      await suspend(t, 'HelmRepository/charts');
      await suspend(t, chart);
      await t.onCluster(({ publishChart }) => publishChart('1.1.0', '3.10'));
      await t.acts('reconcile', RELEASE, WITH_SOURCE, 'refused', 'is suspended');
      await resume(t, 'HelmRepository/charts');
      await runs(t, '3.9');
      await resume(t, chart, 'Fetched 1.1.0');
      await runs(t, '3.10');
      await t.shows({ objects: { [RELEASE]: { status: 'ready', revision: '1.1.0' } }, verdict: 'ok' });
    },
  },
  {
    name: 'suspend-oci',
    title: 'an artifact is pushed while the OCIRepository is suspended',
    run: (t) =>
      suspendSource(t, 'OCIRepository', async ({ real }, tag) => ({
        url: await real.pushArtifact('latest', web(tag), tag.replace('.', '').padEnd(40, 'a')),
      })),
  },
  {
    name: 'suspend-bucket',
    title: 'a file changes while the Bucket is suspended',
    run: (t) =>
      suspendSource(t, 'Bucket', async ({ folly, real }, tag) => {
        const { endpoint, folder, ...keys } = real.servers.buckets;
        mkdirSync(path.join(folder, t.namespace, 'apps'), { recursive: true });
        for (const [name, text] of Object.entries(web(tag))) writeFileSync(path.join(folder, t.namespace, name), text);
        await folly.apply(object('Secret', 'bucket', { stringData: keys }));
        return { endpoint, bucketName: t.namespace, secretRef: { name: 'bucket' } };
      }),
  },
  {
    name: 'suspend-images',
    title: 'a tag is pushed while the three image kinds are suspended',
    controllers: ['image-reflector-controller', 'image-automation-controller'],
    async run(t) {
      const ids = ['ImageRepository/web', 'ImagePolicy/web', 'ImageUpdateAutomation/web'];
      const sha = await t.push('Begin', web('3.9'));
      await t.addGitRepository();
      await t.onCluster(async ({ folly, real }) => {
        const name = (await real.pushArtifact('1.0.0', web('3.9'), sha)).replace('oci://', '');
        const policy = { imageRepositoryRef: { name: 'web' }, policy: { semver: { range: '1.x' } } };
        const git = { commit: { author: { email: 'flux@example.com' } } };
        await folly.apply(
          object('ImageRepository', 'web', { spec: { interval: '1h', image: name, insecure: true } }),
          object('ImagePolicy', 'web', { spec: policy }),
          object('ImageUpdateAutomation', 'web', { spec: { interval: '1h', sourceRef: GIT_SOURCE, git } }),
        );
        for (const id of ids) await folly.reaches(id, 'Succeeded');
      });
      for (const id of ids) await t.acts('reconcile', id, {}, 'succeeded', '');
      for (const id of ids) await suspend(t, id);
      await t.onCluster(({ real }) => real.pushArtifact('1.1.0', web('3.10'), sha));
      await resume(t, ids[0]);
      // A resumed ImageRepository does not scan before its interval is over.
      await t.acts('reconcile', ids[0], {}, 'succeeded', 'Ready');
      await t.shows({ objects: { [ids[1]]: { status: 'suspended', revision: '1.0.0' } } });
      await resume(t, ids[1], '1.1.0');
      await resume(t, ids[2]);
      await t.onCluster(({ folly }) => folly.has(ids[1], { status: { latestRef: { tag: '1.1.0' } } }));
      await t.shows({ incidents: [], verdict: 'ok' });
    },
  },
  {
    name: 'suspend-notifications',
    title: 'a Receiver, an Alert and a Provider are suspended and resumed',
    controllers: ['notification-controller'],
    async run(t) {
      await deliver(t, web('3.9'));
      await t.onCluster(async ({ folly }) => {
        await folly.apply(
          object('Secret', 'webhook', { stringData: { token: 'open-sesame' } }),
          object('Receiver', 'git', {
            spec: { type: 'generic', secretRef: { name: 'webhook' }, resources: [GIT_SOURCE] },
          }),
          object('Provider', 'chat', { spec: { type: 'generic', address: 'http://127.0.0.1:1/' } }),
          object('Alert', 'chat', { spec: { providerRef: { name: 'chat' }, eventSources: [GIT_SOURCE] } }),
        );
        await folly.reaches('Receiver/git', 'Succeeded');
      });
      await t.acts('reconcile', 'Receiver/git', {}, 'succeeded', 'Ready');
      await t.acts('reconcile', 'Alert/chat', {}, 'refused', 'static');
      for (const id of ['Receiver/git', 'Alert/chat', 'Provider/chat']) {
        await suspend(t, id);
        await resume(t, id);
      }
      await t.shows({ incidents: [], verdict: 'ok' });
    },
  },
];
