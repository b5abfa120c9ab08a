/** Which failures are a commit's, and which are not. */
import { expect } from 'vitest';
import type { Case } from '../support/case';
import type { Driver } from '../support/driver';
import { eventually } from '../support/eventually';
import { configMap, dependsOn, deployment, image, MISSING_IMAGE, running, yaml } from '../support/manifests';
import { APPLIED, APPS, change, deliver, WEB, web } from './steps';

const JOBS = 'Kustomization/jobs';
const BROKEN = { 'jobs/all.yaml': 'kind: [' };
const stalled = (name: string) => yaml(deployment(name, MISSING_IMAGE, { progressDeadlineSeconds: 2 }));

const onFolly = async (t: Driver, sha: string) =>
  (await t.headway.get(`commits/${sha}`)).clusters.find(({ name }) => name === 'folly');

export const BLAME_CASES: Case[] = [
  {
    name: 'fails-after-applying',
    title: 'what a commit affects fails later at the same revision',
    async run(t) {
      await t.onCluster(({ folly }) => folly.apply(configMap('settings', { ZONE: 'north' })));
      await deliver(t, web('3.9'), { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'settings' }] } });
      const sha = await change(t, 'Update web', web('3.10'));
      await t.shows({ verdict: 'ok', commit: [sha, 'applied', 0] });
      await t.onCluster(async ({ folly }) => {
        await folly.delete('ConfigMap/settings');
        await folly.reconcile(APPS);
      });
      t.answers.follow(undefined);
      await t.shows({ objects: { [APPS]: 'failed' }, verdict: 'failing', commit: [sha, 'failed', 1] });
    },
  },
  {
    name: 'fixed-by-a-later-commit',
    title: 'a commit fails, is applied with its fix, and keeps that record when a newer Kustomization fails',
    async run(t) {
      await deliver(t, web('3.9'));
      const bad = await t.push('Update web', { ...web('3.10'), 'apps/typo.yaml': 'kind: [' });
      await t.fetch();
      await t.shows({ objects: { [APPS]: 'failed' }, commit: [bad, 'failed', 1] });
      await t.pause(1100);
      const fix = await change(t, 'Remove the typo', { 'apps/typo.yaml': null });
      await t.shows({ verdict: 'ok', commit: [fix, 'applied', 0] });
      await t.shows({ commit: [bad, 'applied', 0] });
      const { failure, appliedAt, appliedWith } = await onFolly(t, bad);
      expect({ appliedWith, until: failure.until }).toEqual({ appliedWith: fix, until: appliedAt });
      expect(Date.parse(failure.until) - Date.parse(failure.from)).toBeGreaterThan(1000);
      expect(appliedAt >= (await onFolly(t, fix)).fetchedAt).toBe(true);

      await t.pause(1100);
      await change(t, 'Update web again', web('3.8'));
      await t.addKustomization('jobs', { path: './apps', components: ['absent'] }, 'BuildFailed');
      await t.shows({ objects: { [JOBS]: 'failed' }, commit: [bad, 'applied', 0] });
      await t.restartHeadway();
      expect(await onFolly(t, bad)).toMatchObject({ failure, appliedAt });
    },
  },
  {
    name: 'unrelated-failure',
    title: 'a failure that a commit does not touch stops neither `wait` nor Roll out',
    async run(t) {
      await deliver(t, { ...web('3.9'), ...BROKEN });
      await t.addKustomization('jobs', {}, 'BuildFailed');
      const docs = await t.push('Write docs', { 'README.md': 'Docs' });
      await t.shows({ verdict: 'failing', commit: [docs, 'applied', 0] });
      expect(await onFolly(t, docs)).toMatchObject({ untouched: true, objects: [] });

      const sha = await t.push('Update web', web('3.10'));
      const run = await t.acts(
        'rollout',
        null,
        { clusters: ['folly'] },
        'succeeded',
        'Already failing, and not touched on folly: jobs.',
      );
      expect(run.steps.find(({ target }) => target.name === 'jobs').state).toBe('skipped');
      await t.onCluster(async ({ folly }) => expect(await folly.get(WEB)).toMatchObject(running(image('3.10'))));
      await t.shows({ objects: { [JOBS]: 'failed' }, commit: [sha, 'applied', 0] });
    },
  },
  ...[false, true].map(
    (wait): Case => ({
      name: wait ? 'broken-before-with-wait' : 'broken-before',
      title: `${wait ? 'with' : 'without'} \`wait\`, a workload that was broken before does not fail a commit to another`,
      async run(t) {
        await deliver(t, web('3.9'), { wait });
        const bad = await t.push('Add a worker', { 'apps/worker.yaml': stalled('worker') });
        await t.fetch();
        await t.shows({ verdict: 'failing', commit: [bad, 'failed', 1] });
        await t.pause(1100);
        const sha = await t.push('Update web', web('3.10'));
        await t.fetch(({ folly }) => folly.reaches(APPS, wait ? 'HealthCheckFailed' : APPLIED, sha));
        await t.shows({ verdict: 'failing', commit: [sha, 'applied', 0] });
        await t.onCluster(async ({ folly }) => expect(await folly.get(WEB)).toMatchObject(running(image('3.10'))));
        await t.shows({ commit: [bad, 'failed', 1] });
        await t.check(() =>
          eventually(async () => {
            const { points } = (await t.headway.get('history/figures')).clusters[0].delivery;
            expect(points.map(({ commit }) => commit).filter((commit) => [bad, sha].includes(commit))).toEqual(
              wait ? [] : [sha],
            );
          }),
        );
      },
    }),
  ),
  {
    name: 'fails-elsewhere',
    title: 'a plan for folly says that the commit which it brings fails on offsite',
    twoClusters: true,
    async run(t) {
      await deliver(t, web('3.9'));
      const sha = await t.push('Update web', { 'apps/web.yaml': 'kind: [' });
      await t.onCluster(({ offsite }) => offsite.reconcile('GitRepository/infra'));
      await t.shows({ commit: [sha, { folly: 'not-fetched', offsite: 'failed' }, 1] });
      const [source, target] = ['GitRepository/infra', APPS].map((id) => t.answers.refOf(id));
      const warningsOf = async (request: object) => (await t.headway.post('actions/plan', request)).body.warnings;
      const warning = {
        code: 'fails-elsewhere',
        summary: expect.stringContaining('to folly, and that fails on offsite'),
      };
      expect(await warningsOf({ action: 'reconcile', target: source })).toEqual([warning]);
      expect(await warningsOf({ action: 'reconcile', target, withSource: true })).toEqual([warning]);
      expect(await warningsOf({ action: 'rollout', clusters: ['folly'] })).toEqual([warning]);
      expect(await warningsOf({ action: 'reconcile', target })).not.toContainEqual(warning);

      // What a rollout brings to folly must work on offsite, although offsite has had it for a while.
      const docs = await t.push('Write docs', { 'README.md': 'Docs' });
      await t.shows({ commit: [docs, 'applied'] });
      expect(await warningsOf({ action: 'reconcile', target: source })).toEqual([warning]);
      await t.acts('rollout', null, { clusters: ['offsite', 'folly'] }, 'failed', 'Stopped at apps on offsite');
    },
  },
  {
    name: 'suspended-dependency',
    title: 'a suspended dependency stops a rollout only of what waits for it',
    async run(t) {
      await t.push('Begin', { ...web('3.9'), 'config/settings.yaml': yaml(configMap('settings')) });
      await t.addGitRepository();
      await t.addKustomization('config');
      await t.addKustomization('apps', dependsOn('config'));
      await t.acts('suspend', 'Kustomization/config', {}, 'succeeded', 'Suspended');
      await t.push('Write docs', { 'README.md': 'Docs' });
      await t.acts(
        'rollout',
        null,
        { clusters: ['folly'] },
        'succeeded',
        'Suspended, and so left out on folly: config.',
      );
      await t.push('Update web', web('3.10'));
      await t.acts('rollout', null, { clusters: ['folly'] }, 'failed', 'Blocked');
    },
  },
];
