/** What a commit reaches through something else than the path that a Kustomization builds. */
import { expect } from 'vitest';
import type { Case } from '../support/case';
import type { Driver } from '../support/driver';
import { configMap, dependsOn, deployment, image, object, running, yaml } from '../support/manifests';
import { whileStopped } from './controllers';
import { deliverGitChart, gitChart, VALUES_FROM, values } from './helm-inputs';
import {
  APPLIED,
  APPS,
  change,
  deliver,
  deliverRelease,
  deliverThroughGenerator,
  RELEASE,
  release,
  SOURCE,
  WEB,
  WITH_SOURCE,
  web,
} from './steps';

const FOLLY = { clusters: ['folly'] };
const LIB = 'Kustomization/lib';

const runs = (t: Driver, tag: string) => t.onCluster(({ folly }) => folly.has(WEB, running(image(tag))));

/** A second GitRepository of the case's repository. */
async function gitRepository(t: Driver, name: string, spec: object) {
  const url = await t.read(async ({ git }) => git.url);
  return object('GitRepository', name, { spec: { interval: '1h', url, secretRef: { name: 'git' }, ...spec } });
}

export const REACH_CASES: Case[] = [
  {
    name: 'substitute-from',
    title: 'a commit changes a variable after its reader has built that revision, and another breaks the reader',
    async run(t) {
      const settings = (TAG: string, COUNT = '1') => ({
        'config/settings.yaml': yaml(configMap('settings', { TAG, COUNT })),
      });
      const files = { 'apps/web.yaml': yaml(deployment('web', image(`\${TAG:=3.9}`), { replicas: `\${COUNT:=1}` })) };
      // With no variable at all, Flux would not even fill in the defaults.
      const substituteFrom = [{ kind: 'ConfigMap', name: 'settings', optional: true }];
      const postBuild = { substitute: { ZONE: 'north' }, substituteFrom };
      await deliver(t, { ...files, ...settings('3.9') }, { postBuild });
      // The owner always runs second, which on other clusters happens by chance.
      await t.addKustomization('config', dependsOn('apps'));
      await t.pause(2100);
      await t.acts('reconcile', APPS, {}, 'succeeded', 'Applied');
      await t.shows({ objects: { [APPS]: { lag: null } }, verdict: 'ok' });

      const sha = await t.push('Update web', settings('3.10'));
      await t.shows({ objects: { [APPS]: { lag: 'next-poll', relevant: 1 } }, commit: [sha, 'not-fetched', 3] });
      await t.fetch(({ folly }) => folly.reaches('Kustomization/config', APPLIED, sha));
      await runs(t, '3.9');
      await t.shows({ objects: { [APPS]: { lag: 'next-run' } }, verdict: 'progressing', commit: [sha, 'fetched', 3] });
      await t.acts('rollout', null, FOLLY, 'succeeded', 'applied and ready');
      await t.onCluster(async ({ folly }) => expect(await folly.get(WEB)).toMatchObject(running(image('3.10'))));
      await t.shows({ objects: { [APPS]: { lag: null } }, verdict: 'ok', commit: [sha, 'applied', 0] });

      const bad = await t.push('Scale web', settings('3.10', 'many'));
      await t.acts('rollout', null, FOLLY, 'failed', 'Kustomization');
      await t.shows({ objects: { [APPS]: 'failed' }, commit: [bad, 'failed', 1] });
    },
  },
  {
    name: 'values-from-changed',
    title: "a commit changes a release's ConfigMap, which wakes nothing",
    async run(t) {
      await deliverRelease(t, { ...VALUES_FROM, ...values('3.9') });
      await t.shows({ verdict: 'ok' });
      await t.pause(1100);
      const sha = await change(t, 'Update web', values('3.10'));
      await runs(t, '3.9');
      const behind = { status: 'ready', lag: 'next-run', relevant: 1 };
      await t.shows({ objects: { [RELEASE]: behind }, verdict: 'progressing', commit: [sha, 'fetched', 3] });
      await t.acts('reconcile', RELEASE, {}, 'succeeded', 'Deployed 1.0.0');
      await runs(t, '3.10');
      await t.shows({ objects: { [RELEASE]: { lag: null } }, verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'pin-moved',
    title: 'a commit moves the pin of another GitRepository: to a good commit, a bad one, and one that is not there',
    async run(t) {
      const lib = (content: string) => ({ 'lib/web.yaml': content });
      const first = await t.push('Add the library', lib(yaml(deployment('web', image('3.9')))));
      const second = await t.push('Update the library', lib(yaml(deployment('web', image('3.10')))));
      const broken = await t.push('Break the library', lib('kind: ['));
      const source = await gitRepository(t, 'lib', {});
      const reader = t.kustomization('lib', { sourceRef: { kind: 'GitRepository', name: 'lib' } });
      const pin = (commit: string) => ({
        'apps/lib.yaml': yaml({ ...source, spec: { ...source.spec, ref: { branch: 'main', commit } } }, reader),
      });
      await deliver(t, pin(first));
      await runs(t, '3.9');
      await t.shows({ verdict: 'ok' });

      await t.acts('suspend', LIB, {}, 'succeeded', 'Suspended');
      const sha = await change(t, 'Take the new library', pin(second));
      await t.onCluster(({ folly }) => folly.reaches('GitRepository/lib', 'Succeeded', second));
      await t.shows({ commit: [sha, 'blocked', 1] });
      await t.acts('resume', LIB, {}, 'succeeded', second.slice(0, 7));
      await runs(t, '3.10');
      await t.shows({ verdict: 'ok', commit: [sha, 'applied', 0] });

      const bad = await change(t, 'Take the broken library', pin(broken));
      await t.shows({ objects: { [LIB]: 'failed' }, commit: [bad, 'failed', 1] });
      const lost = await change(t, 'Take what is not there', pin('f'.repeat(40)));
      await t.shows({ objects: { 'GitRepository/lib': 'failed' }, commit: [lost, 'failed', 1] });
    },
  },
  {
    name: 'oci-tag-moved',
    title: "a commit moves an OCIRepository's tag, and then to one that is not there",
    async run(t) {
      const url = await t.read(async ({ real }) => {
        await real.pushChart('1.0.0', '3.9');
        return real.pushChart('1.1.0', '3.10');
      });
      const files = (tag: string) => ({
        ...release({ chartRef: { kind: 'OCIRepository', name: 'web' } }),
        'apps/chart.yaml': yaml(
          object('OCIRepository', 'web', { spec: { interval: '1h', url, insecure: true, ref: { tag } } }),
        ),
      });
      await deliver(t, files('1.0.0'));
      await t.onCluster(({ folly }) => folly.reaches(RELEASE, 'InstallSucceeded'));
      await t.shows({ verdict: 'ok' });
      const sha = await t.push('Update the chart', files('1.1.0'));
      await t.fetch();
      await t.shows({ commit: [sha, 'applied', 0] });
      await t.onCluster(async ({ folly }) => expect(await folly.get(WEB)).toMatchObject(running(image('3.10'))));
      await t.shows({ objects: { [RELEASE]: { status: 'ready', revision: expect.stringContaining('1.1.0') } } });
      const bad = await change(t, 'Update the chart again', files('9.9.9'));
      await t.shows({ objects: { 'OCIRepository/web': 'failed' }, commit: [bad, 'failed', 1] });
    },
  },
  {
    name: 'child-dependency-misspelt',
    title: "a commit misspells a child Kustomization's dependency",
    async run(t) {
      const jobs = (spec: object) => ({ 'apps/jobs.yaml': yaml(t.kustomization('jobs', spec)) });
      await deliver(t, { ...jobs({}), 'jobs/settings.yaml': yaml(configMap('jobs')) });
      await t.shows({ objects: { 'Kustomization/jobs': 'ready' }, verdict: 'ok' });
      const sha = await change(t, 'Order the jobs', jobs(dependsOn('aps')));
      await t.shows({ objects: { 'Kustomization/jobs': 'blocked' }, commit: [sha, 'blocked', 1] });
    },
  },
  {
    name: 'chart-edit-never-deployed',
    title: 'a chart in git is edited without a new version, and source-controller then packages it again',
    stopsController: true,
    async run(t) {
      await deliverGitChart(t, 'ChartVersion');
      await t.pause(1100);
      const sha = await change(t, 'Update the image', gitChart('1.0.0', '3.9'));
      await t.onCluster(({ folly }) => folly.reconcile(t.chartOf('web')));
      const stuck = { objects: { [RELEASE]: { status: 'ready', lag: 'same-chart-version', relevant: 1 } } };
      await t.shows({ ...stuck, verdict: 'attention', commit: [sha, 'blocked', 1] });
      await t.acts('rollout', null, FOLLY, 'failed', 'not its version');

      const storedAt = () =>
        t.read(async ({ folly }) => (await folly.get(t.chartOf('web'))).status.artifact?.lastUpdateTime);
      const before = await storedAt();
      await whileStopped(t, 'source-controller', () => t.pause(1100));
      await t.onCluster(async ({ folly }) => {
        await folly.has(t.chartOf('web'), {
          status: { artifact: { lastUpdateTime: expect.not.stringMatching(before) } },
        });
        await folly.reconcile(RELEASE);
        await folly.reconcile(APPS);
      });
      await runs(t, '3.8');
      await t.shows({ ...stuck, verdict: 'attention', commit: [sha, 'blocked', 1] });
    },
  },
  {
    name: 'suspended-release-changed',
    title: 'a commit changes a suspended release',
    async run(t) {
      await deliverRelease(t, release());
      await t.acts('suspend', RELEASE, {}, 'succeeded', 'Suspended');
      await t.shows({ objects: { [RELEASE]: { lag: null } }, verdict: 'ok' });
      await t.pause(1100);
      const sha = await change(t, 'Update web', release({ values: { image: { tag: '3.10' } } }));
      await runs(t, '3.9');
      const behind = { status: 'suspended', lag: 'suspended', relevant: 1 };
      await t.shows({ objects: { [RELEASE]: behind }, verdict: 'attention', commit: [sha, 'blocked', 1] });
      await t.acts('rollout', null, FOLLY, 'failed', 'It is suspended');
      await t.acts('resume', RELEASE, {}, 'succeeded', 'Deployed');
      await runs(t, '3.10');
      await t.shows({ verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'generated-artifact',
    title: 'a commit lies behind an ArtifactGenerator, which is then disabled',
    controllers: ['source-watcher'],
    async run(t) {
      const id = 'ArtifactGenerator/apps';
      const mark = (value: string | null) =>
        t.onCluster(({ folly }) =>
          folly.patch(id, { metadata: { annotations: { 'source.extensions.fluxcd.io/reconcile': value } } }),
        );
      await t.push('Begin', web('3.8'));
      await t.addGitRepository();
      await deliverThroughGenerator(t);
      await t.shows({ objects: { [APPS]: 'ready' }, verdict: 'ok' });

      const sha = await t.push('Update web', web('3.9'));
      await t.shows({ objects: { [APPS]: { lag: 'next-poll', relevant: 1 } }, commit: [sha, 'not-fetched', 3] });
      const run = await t.acts('reconcile', APPS, WITH_SOURCE, 'succeeded', 'Applied');
      expect(run.steps.map(({ target }) => target.kind)).toEqual([
        'GitRepository',
        'ArtifactGenerator',
        'Kustomization',
      ]);
      await runs(t, '3.9');
      await t.shows({ objects: { [APPS]: { lag: null } }, verdict: 'ok', commit: [sha, 'applied', 0] });

      await mark('Disabled');
      const held = await t.push('Update web again', web('3.10'));
      await t.fetch();
      await t.shows({
        objects: { [id]: 'suspended', [APPS]: { lag: 'suspended', relevant: 1 } },
        verdict: 'attention',
        commit: [held, 'blocked', 1],
      });
      await runs(t, '3.9');
    },
  },
  {
    name: 'included-repository',
    title: "a commit is in a repository that another includes, which changes neither's revision nor wakes its reader",
    async run(t) {
      const first = await t.push('Begin', web('3.9'));
      await t.addGitRepository();
      const include = [{ repository: { name: 'infra' }, fromPath: 'apps', toPath: 'included' }];
      const site = await gitRepository(t, 'site', { ref: { branch: 'main', commit: first }, include });
      await t.onCluster(async ({ folly }) => {
        await folly.apply(site);
        await folly.reaches('GitRepository/site', 'Succeeded');
      });
      await t.addKustomization('apps', { path: './included', sourceRef: { kind: 'GitRepository', name: 'site' } });
      await t.shows({ verdict: 'ok' });
      await t.pause(1100);

      const sha = await t.push('Update web', web('3.10'));
      await t.onCluster(({ folly }) => folly.reconcile(SOURCE));
      await t.shows({ objects: { [APPS]: { lag: 'applying', relevant: 1 } }, commit: [sha, 'fetched', 3] });
      await t.onCluster(({ folly }) => folly.reconcile('GitRepository/site'));
      await runs(t, '3.9');
      await t.shows({ objects: { [APPS]: { lag: 'next-run' } }, verdict: 'progressing', commit: [sha, 'fetched', 3] });
      await t.acts('reconcile', APPS, {}, 'succeeded', 'Applied');
      await runs(t, '3.10');
      await t.shows({ objects: { [APPS]: { lag: null } }, verdict: 'ok', commit: [sha, 'applied', 0] });

      await t.pause(1100);
      await t.push('Go back', web('3.8'));
      await t.acts('rollout', null, FOLLY, 'succeeded', 'applied and ready');
      await t.onCluster(async ({ folly }) => expect(await folly.get(WEB)).toMatchObject(running(image('3.8'))));
    },
  },
];
