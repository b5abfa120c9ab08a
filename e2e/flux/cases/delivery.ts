import { expect } from 'vitest';
import type { Case } from '../support/case';
import {
  configMap,
  dependsOn,
  deployment,
  helmRelease,
  image,
  MISSING_IMAGE,
  running,
  yaml,
} from '../support/manifests';
import { confirmHelmHistory } from '../support/second-opinion';
import { APPLIED, APPS, change, deliver, RELEASE, SOURCE, WEB, WITH_SOURCE, web } from './steps';

const BOTH = { clusters: ['offsite', 'folly'] };

export const DELIVERY_CASES: Case[] = [
  {
    name: 'by-interval',
    title: 'a commit reaches two clusters at their next poll',
    twoClusters: true,
    standIn: true,
    async run(t) {
      const first = await deliver(t, web('3.9'), { wait: true }, { interval: '3s' });
      await t.shows({ objects: { [APPS]: 'ready' }, incidents: [], verdict: 'ok', commit: [first, 'applied', 0] });

      const sha = await t.push('Update web', web('3.10'));
      await t.onCluster(async ({ clusters }) => {
        for (const cluster of clusters) {
          await cluster.reaches(APPS, APPLIED, sha);
          await cluster.has(WEB, { ...running(image('3.10')), status: { replicas: 1, availableReplicas: 1 } });
        }
      });
      const current = { status: 'ready', lag: null, revision: `main@sha1:${sha}` };
      await t.shows({
        objects: { [APPS]: current, [`offsite/${APPS}`]: current },
        incidents: [],
        verdict: 'ok',
        commit: [sha, 'applied', 0],
      });
    },
  },
  {
    name: 'by-reconcile',
    title: 'Reconcile alone applies the old commit and says so; with source it delivers the new one, over ssh',
    twoClusters: true,
    git: 'ssh',
    standIn: true,
    async run(t) {
      const first = await deliver(t, web('3.9'));
      const sha = await t.push('Update web', web('3.10'));
      const waiting = { status: 'ready', lag: 'next-poll' };
      await t.shows({ objects: { [APPS]: waiting }, verdict: 'progressing', commit: [sha, 'not-fetched', 3] });

      const trap = await t.acts('reconcile', APPS, {}, 'succeeded', first.slice(0, 7));
      expect(trap.warnings.map(({ code }) => code)).toEqual(['source-behind']);
      expect(trap.message).toContain(trap.warnings[0].summary);
      await t.onCluster(({ folly }) => folly.has(WEB, running(image('3.9'))));
      await t.shows({ objects: { [APPS]: waiting }, commit: [sha, 'not-fetched'] });

      await t.acts('reconcile', APPS, WITH_SOURCE, 'succeeded', sha.slice(0, 7));
      await t.onCluster(async ({ folly, offsite }) => {
        expect(await folly.get(WEB)).toMatchObject(running(image('3.10')));
        expect(await offsite.get(WEB)).toMatchObject(running(image('3.9')));
      });
      await t.shows({ commit: [sha, { folly: 'applied', offsite: 'not-fetched' }, 3], verdict: 'progressing' });

      await t.acts('reconcile', `offsite/${APPS}`, WITH_SOURCE, 'succeeded', sha.slice(0, 7));
      await t.onCluster(async ({ offsite }) => expect(await offsite.get(WEB)).toMatchObject(running(image('3.10'))));
      await t.shows({ incidents: [], verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'by-rollout',
    title: 'Roll out delivers a chain of Kustomizations and a release to one cluster after the other',
    twoClusters: true,
    async run(t) {
      const files = (tag: string) => ({
        'config/settings.yaml': yaml(configMap('settings', { tag })),
        'apps/web.yaml': yaml(helmRelease('web', { values: { image: { tag } } })),
      });
      await t.push('Begin', files('3.9'));
      await t.addGitRepository();
      await t.addHelmRepository();
      await t.addKustomization('config');
      await t.addKustomization('apps', dependsOn('config'));
      await t.onCluster(({ clusters }) =>
        Promise.all(clusters.map((each) => each.reaches(RELEASE, 'InstallSucceeded'))),
      );
      await t.shows({ verdict: 'ok' });

      const sha = await t.push('Update web', files('3.10'));
      const run = await t.acts('rollout', null, BOTH, 'succeeded', 'is applied and ready on offsite and folly');
      expect(run.commit).toBe(sha);
      await t.onCluster(async ({ clusters, real }) => {
        for (const cluster of clusters) {
          expect(await cluster.get('ConfigMap/settings')).toMatchObject({ data: { tag: '3.10' } });
          expect(await cluster.get(WEB)).toMatchObject({ ...running(image('3.10')), status: { updatedReplicas: 1 } });
        }
        await confirmHelmHistory(real, 'web', ['superseded', 'deployed']);
      });
      await t.shows({ incidents: [], verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'rollout-stops',
    title: 'Roll out of an image that does not exist stops before the second cluster',
    twoClusters: true,
    async run(t) {
      await deliver(t, web('3.9'));
      await t.shows({ verdict: 'ok' });
      await t.push('Update web', { 'apps/web.yaml': yaml(deployment('web', MISSING_IMAGE)) });
      const run = await t.acts('rollout', null, BOTH, 'failed', MISSING_IMAGE);
      const onFolly = run.steps.filter(({ target }) => target.cluster === 'folly');
      expect(new Set(onFolly.map(({ state }) => state))).toEqual(new Set(['skipped']));
      await t.onCluster(async ({ folly, offsite }) => {
        expect(await offsite.get(WEB)).toMatchObject(running(MISSING_IMAGE));
        expect(await folly.get(WEB)).toMatchObject(running(image('3.9')));
      });
    },
  },
  {
    name: 'revert',
    title: 'a commit fails its health check, and its revert ends the incident',
    async run(t) {
      await deliver(t, web('3.9'), { wait: true });
      const broken = deployment('web', MISSING_IMAGE, { progressDeadlineSeconds: 2 });
      const bad = await t.push('Update web', { 'apps/web.yaml': yaml(broken) });
      await t.fetch(async ({ folly }) => {
        await folly.reaches(APPS, 'HealthCheckFailed', bad);
        await folly.has(WEB, running(MISSING_IMAGE));
      });
      await t.shows({
        objects: { [APPS]: { status: 'failed', lag: 'unhealthy', summary: expect.stringContaining('web') } },
        incidents: [`health-check-failed ${APPS}`],
        verdict: 'failing',
        commit: [bad, 'failed', 1],
      });
      await t.acts('reconcile', APPS, WITH_SOURCE, 'failed', 'health check failed');

      const revert = await t.push('Revert "Update web"', web('3.9'));
      await t.shows({ objects: { [APPS]: 'failed' }, commit: [revert, 'not-fetched', 3] });
      await t.acts('reconcile', APPS, WITH_SOURCE, 'succeeded', revert.slice(0, 7));
      await t.onCluster(({ folly }) => folly.has(WEB, running(image('3.9'))));
      await t.shows({ incidents: [], verdict: 'ok', commit: [revert, 'applied', 0] });
    },
  },
  {
    name: 'force-push',
    title: 'a commit that was applied is replaced by a force-push',
    standIn: true,
    async run(t) {
      await deliver(t, web('3.8'));
      const dropped = await change(t, 'Update web', web('3.9'));
      await t.shows({ verdict: 'ok', commit: [dropped, 'applied'] });

      const sha = await t.push('Update web further', web('3.10'), { replacing: 1 });
      await t.shows({
        objects: { [SOURCE]: { lag: 'next-poll' }, [APPS]: { status: 'ready', lag: 'next-poll' } },
        verdict: 'progressing',
        commit: [sha, 'not-fetched', 3],
      });
      await t.acts('reconcile', APPS, WITH_SOURCE, 'succeeded', sha.slice(0, 7));
      await t.onCluster(({ folly }) => folly.has(WEB, running(image('3.10'))));
      await t.shows({ verdict: 'ok', commit: [sha, 'applied', 0] });
      await t.shows({ commit: [dropped, 'not-fetched', 3] });
    },
  },
  {
    name: 'without-git',
    title: 'without --git, a cluster is behind once the other has fetched',
    twoClusters: true,
    settings: { git: [] },
    async run(t) {
      await deliver(t, web('3.9'));
      await t.shows({ verdict: 'ok' });
      const sha = await change(t, 'Update web', web('3.10'));
      await t.shows({
        objects: { [APPS]: { lag: null }, [`offsite/${APPS}`]: { lag: 'next-poll' } },
        verdict: 'progressing',
        commit: [sha, { folly: 'applied', offsite: 'not-fetched' }, 3],
      });
      await t.acts('reconcile', `offsite/${APPS}`, WITH_SOURCE, 'succeeded', sha.slice(0, 7));
      await t.onCluster(({ offsite }) => offsite.has(WEB, running(image('3.10'))));
      await t.shows({ verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
];
