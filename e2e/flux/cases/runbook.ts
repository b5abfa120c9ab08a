import path from 'node:path';
import { expect } from 'vitest';
import { newSshKey } from '../../lab/real/git-server';
import { encrypt, newAgeKey } from '../../lab/real/servers';
import type { Case } from '../support/case';
import type { Driver } from '../support/driver';
import { configMap, dependsOn, image, object, running, yaml } from '../support/manifests';
import { folderOf } from '../support/real-environment';
import { APPLIED, APPS, change, deliver, SOURCE, WEB, WITH_SOURCE, web } from './steps';

const JOBS = 'Kustomization/jobs';
const saying = (words: string) => expect.stringContaining(words);
const jobs = (version: string) => ({ 'jobs/settings.yaml': yaml(configMap('jobs', { version })) });

/** The cluster's Secret goes wrong while Headway's own credentials stay good. */
async function loseAccess(t: Driver, wrong: Record<string, string>) {
  await deliver(t, web('3.9'));
  await t.onCluster(({ folly }) => folly.patch('Secret/git', { stringData: wrong }));
  const sha = await t.push('Update web', web('3.10'));
  await t.acts('reconcile', APPS, WITH_SOURCE, 'failed', 'failed to checkout');
  await t.onCluster(({ folly }) => folly.has(WEB, running(image('3.9'))));
  await t.shows({
    objects: {
      [SOURCE]: { status: 'failed', cause: 'source-auth-failed', lag: 'source-failing' },
      [APPS]: { status: 'ready', warnings: ['source-failing'], lag: 'source-failing' },
    },
    incidents: [`source-auth-failed ${SOURCE}`],
    verdict: 'failing',
    commit: [sha, 'not-fetched', 3],
  });

  await t.onCluster(({ folly, git }) => folly.patch('Secret/git', { stringData: git.credentials }));
  await t.acts('reconcile', APPS, WITH_SOURCE, 'succeeded', sha.slice(0, 7));
  await t.onCluster(({ folly }) => folly.has(WEB, running(image('3.10'))));
  await t.shows({ incidents: [], verdict: 'ok', commit: [sha, 'applied', 0] });
}

/** A commit fails `apps`, so that nothing of it is applied and `jobs` waits; the next one mends it. */
async function failAndMend(
  t: Driver,
  fault: { files: object; fix: object; reason: string; cause: string; words: string },
) {
  await deliver(t, { ...web('3.9'), ...jobs('1') });
  await t.addKustomization('jobs', dependsOn('apps'));
  const bad = await t.push('Break apps', { ...web('3.10'), ...jobs('2'), ...fault.files });
  await t.fetch(async ({ folly }) => {
    await folly.reaches(APPS, fault.reason);
    await folly.reaches(JOBS, 'DependencyNotReady');
    expect(await folly.get(WEB)).toMatchObject(running(image('3.9')));
    expect(await folly.get('ConfigMap/jobs')).toMatchObject({ data: { version: '1' } });
  });
  await t.shows({
    objects: {
      [APPS]: { status: 'failed', cause: fault.cause, summary: saying(fault.words), lag: 'apply-failing' },
      [JOBS]: { status: 'blocked', lag: 'blocked' },
    },
    incidents: [`${fault.cause} ${APPS}`],
    verdict: 'failing',
    commit: [bad, 'failed', 1],
  });
  await t.acts('reconcile', JOBS, {}, 'failed', 'Blocked');

  const sha = await change(t, 'Mend apps', { ...web('3.10'), ...jobs('3'), ...fault.fix });
  await t.onCluster(async ({ folly }) => {
    await folly.reaches(JOBS, APPLIED, sha);
    await folly.has(WEB, running(image('3.10')));
  });
  await t.shows({ incidents: [], verdict: 'ok', commit: [sha, 'applied', 0] });
}

export const RUNBOOK_CASES: Case[] = [
  {
    name: 'wrong-password',
    title: 'a source cannot authenticate over HTTP',
    run: (t) => loseAccess(t, { password: 'expired' }),
  },
  {
    name: 'wrong-ssh-key',
    title: 'a source cannot authenticate over ssh',
    git: 'ssh',
    run: (t) => loseAccess(t, { identity: newSshKey().private }),
  },
  {
    name: 'build-error',
    title: 'a kustomization file names a file that is not there',
    run: (t) =>
      failAndMend(t, {
        files: { 'apps/kustomization.yaml': 'resources: [web.yaml, ingress.yaml]\n' },
        fix: { 'apps/kustomization.yaml': 'resources: [web.yaml]\n' },
        reason: 'BuildFailed',
        cause: 'build-failed',
        words: 'ingress.yaml',
      }),
  },
  {
    name: 'path-missing',
    title: "a Kustomization's folder is removed",
    standIn: true,
    run: (t) =>
      failAndMend(t, {
        files: { 'apps/web.yaml': null },
        fix: {},
        reason: 'ArtifactFailed',
        cause: 'path-not-found',
        words: 'apps',
      }),
  },
  {
    name: 'child-fails',
    title: 'a commit adds a Kustomization whose path does not exist',
    async run(t) {
      await deliver(t, web('3.9'));
      const sha = await change(t, 'Add jobs', { 'apps/jobs.yaml': yaml(t.kustomization('jobs')) });
      await t.onCluster(({ folly }) => folly.reaches(JOBS, 'ArtifactFailed'));
      await t.shows({ incidents: [`path-not-found ${JOBS}`], verdict: 'failing', commit: [sha, 'failed', 1] });
    },
  },
  {
    name: 'missing-crd',
    title: 'one object without its CRD holds up a whole Kustomization',
    standIn: true,
    run: (t) =>
      failAndMend(t, {
        files: {
          'apps/scrape.yaml': yaml({
            apiVersion: 'monitoring.example.com/v1',
            kind: 'ScrapeConfig',
            metadata: { name: 'web' },
          }),
        },
        fix: { 'apps/scrape.yaml': null },
        reason: 'ReconciliationFailed',
        cause: 'crd-missing',
        words: 'ScrapeConfig',
      }),
  },
  {
    name: 'missing-dependency',
    title: 'a Kustomization depends on one that was deleted',
    standIn: true,
    async run(t) {
      await deliver(t, { ...web('3.9'), ...jobs('1') });
      await t.addKustomization('jobs', dependsOn('apps'));
      await t.delete(APPS);
      await t.shows({
        objects: { [JOBS]: { status: 'ready', warnings: ['dependency-missing'] } },
        verdict: 'attention',
      });

      const sha = await t.push('Update jobs', jobs('2'));
      await t.acts('reconcile', JOBS, WITH_SOURCE, 'failed', 'not found');
      await t.onCluster(({ folly }) => folly.has('ConfigMap/jobs', { data: { version: '1' } }));
      await t.shows({
        objects: { [JOBS]: { status: 'blocked', cause: 'dependency-missing', lag: 'blocked' } },
        incidents: [`dependency-missing ${APPS}`],
        verdict: 'failing',
        commit: [sha, 'blocked', 1],
      });

      await t.onCluster(async ({ folly }) => {
        await folly.patch(JOBS, { spec: { dependsOn: null } });
        await folly.reaches(JOBS, APPLIED, sha);
      });
      await t.shows({ incidents: [], verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'dependency-cycle',
    title: 'two Kustomizations depend on each other, so that a commit wakes neither',
    standIn: true,
    async run(t) {
      await deliver(t, { ...web('3.9'), ...jobs('1') });
      await t.addKustomization('jobs', dependsOn('apps'));
      await t.addKustomization('apps', dependsOn('jobs'));
      await t.shows({ objects: { [APPS]: { status: 'ready', warnings: ['dependency-cycle'] } }, verdict: 'attention' });

      const sha = await t.push('Update web', web('3.10'));
      await t.fetch();
      await t.pause(1000);
      await t.onCluster(({ folly }) => folly.reaches(APPS, APPLIED));
      const blocked = { incidents: [`dependency-cycle ${APPS}`], verdict: 'failing' };
      await t.shows({
        objects: { [APPS]: { cause: 'dependency-cycle', lag: 'blocked' } },
        ...blocked,
        commit: [sha, 'blocked', 1],
      });
      await t.acts('reconcile', APPS, {}, 'failed', 'Blocked');
      await t.onCluster(({ folly }) => folly.has(WEB, running(image('3.9'))));
      await t.shows({ objects: { [APPS]: 'blocked' }, ...blocked });

      await t.addKustomization('apps');
      await t.acts('reconcile', JOBS, {}, 'succeeded', sha.slice(0, 7));
      await t.onCluster(({ folly }) => folly.has(WEB, running(image('3.10'))));
      await t.shows({ incidents: [], verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'unset-variable',
    title: 'a variable is not set, and then its ConfigMap is gone',
    flux: '>=2.9',
    async run(t) {
      const settings = (data: object) => ({ 'apps/settings.yaml': yaml(configMap('settings', data)) });
      await t.onCluster(({ folly }) => folly.apply(configMap('variables', { ZONE: 'north' })));
      const postBuild = { substituteFrom: [{ kind: 'ConfigMap', name: 'variables' }] };
      await deliver(t, settings({ zone: `\${ZONE}` }), { postBuild });
      const sha = await t.push('Add a domain', settings({ zone: `\${ZONE}`, domain: `\${DOMAIN}` }));
      await t.acts('reconcile', APPS, WITH_SOURCE, 'failed', 'DOMAIN');
      await t.shows({
        objects: { [APPS]: { status: 'failed', summary: saying('DOMAIN'), lag: 'apply-failing' } },
        incidents: [`substitution-failed ${APPS}`],
        commit: [sha, 'failed', 1],
      });

      await t.onCluster(({ folly }) => folly.delete('ConfigMap/variables'));
      await t.acts('reconcile', APPS, {}, 'failed', 'not found');
      await t.shows({ incidents: [`substitution-source-missing ${APPS}`], commit: [sha, 'failed'] });

      await t.onCluster(({ folly }) => folly.apply(configMap('variables', { ZONE: 'north', DOMAIN: 'example.com' })));
      await t.acts('reconcile', APPS, {}, 'succeeded', sha.slice(0, 7));
      await t.onCluster(({ folly }) => folly.has('ConfigMap/settings', { data: { domain: 'example.com' } }));
      await t.shows({ incidents: [], verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'wrong-sops-key',
    title: 'a Secret is encrypted for a key that the cluster does not have',
    async run(t) {
      const secret = { 'secret.yaml': yaml(object('Secret', 'token', { stringData: { token: 'open-sesame' } })) };
      const encrypted = await t.read(async ({ folly, real }) => {
        await folly.apply(object('Secret', 'sops', { stringData: { 'age.agekey': (await newAgeKey()).identity } }));
        return encrypt(path.join(folderOf(secret), 'secret.yaml'), real.servers.age);
      });
      await deliver(t, web('3.9'), { decryption: { provider: 'sops', secretRef: { name: 'sops' } } });
      const sha = await t.push('Add a token', { 'apps/secret.yaml': encrypted });
      await t.acts('reconcile', APPS, WITH_SOURCE, 'failed', 'decryption failed');
      await t.onCluster(({ folly }) => folly.has('Secret/token', null));
      await t.shows({
        objects: { [APPS]: { status: 'failed', summary: saying('token'), lag: 'apply-failing' } },
        incidents: [`decryption-failed ${APPS}`],
        verdict: 'failing',
        commit: [sha, 'failed', 1],
      });

      await t.onCluster(({ folly, real }) =>
        folly.patch('Secret/sops', { stringData: { 'age.agekey': real.servers.age.identity } }),
      );
      await t.acts('reconcile', APPS, {}, 'succeeded', sha.slice(0, 7));
      await t.onCluster(({ folly }) => folly.has('Secret/token', { data: { token: btoa('open-sesame') } }));
      await t.shows({ incidents: [], verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'edit-by-hand',
    title: 'an edit by hand is reverted, and the Events say what Flux changed',
    standIn: true,
    async run(t) {
      const sha = await deliver(t, web('3.9'));
      await t.onCluster(({ folly }) => folly.patch(WEB, { spec: { replicas: 3 } }, 'kubectl-edit'));
      await t.acts('reconcile', APPS, {}, 'succeeded', sha.slice(0, 7));
      await t.onCluster(async ({ folly }) => expect(await folly.get(WEB)).toMatchObject({ spec: { replicas: 1 } }));
      await t.showsEvent(APPS, `Deployment/${t.namespace}/web configured`);
      await t.shows({ objects: { [APPS]: 'ready' }, incidents: [], verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
];
