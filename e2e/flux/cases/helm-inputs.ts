import { expect } from 'vitest';
import type { Case } from '../support/case';
import type { Driver } from '../support/driver';
import { chartFiles, configMap, GIT_SOURCE, image, object, running, under, yaml } from '../support/manifests';
import { confirmHelmHistory } from '../support/second-opinion';
import { change, deliver, deliverRelease, RELEASE, release, WEB, WITH_SOURCE, warns } from './steps';

export const VALUES_FROM = release({ valuesFrom: [{ kind: 'ConfigMap', name: 'settings' }] });

export const values = (tag: string) => ({
  'apps/settings.yaml': yaml(configMap('settings', { 'values.yaml': yaml({ image: { tag } }) })),
});

export const gitChart = (version: string, tag: string) => under('charts/web', chartFiles(version, tag));

export async function deliverGitChart(t: Driver, reconcileStrategy: string) {
  const chart = { spec: { chart: './charts/web', reconcileStrategy, sourceRef: GIT_SOURCE } };
  const sha = await deliver(t, { ...release({ chart }), ...gitChart('1.0.0', '3.8') });
  await t.onCluster(({ folly }) => folly.reaches(RELEASE, 'InstallSucceeded'));
  await t.shows({ objects: { [RELEASE]: { status: 'ready', lag: null } }, verdict: 'ok', commit: [sha, 'applied'] });
}

/** Installs web with drift detection in this mode, and scales its Deployment by hand. */
async function drift(t: Driver, mode: string) {
  await deliverRelease(t, release({ driftDetection: { mode } }));
  await t.onCluster(({ folly }) => folly.patch(WEB, { spec: { replicas: 3 } }, 'kubectl-edit'));
  await t.acts('reconcile', RELEASE, {}, 'succeeded', 'Deployed 1.0.0');
}

const runs = (t: Driver, tag: string) =>
  t.onCluster(async ({ folly }) => expect(await folly.get(WEB)).toMatchObject(running(image(tag))));

export const HELM_INPUT_CASES: Case[] = [
  {
    name: 'values-from',
    title: "a release's ConfigMap is missing, arrives, and is changed by a rollout",
    async run(t) {
      const first = await deliverRelease(t, VALUES_FROM, 'ValuesError');
      await t.shows({
        objects: { [RELEASE]: { status: 'failed', summary: expect.stringContaining('settings') } },
        incidents: [`helm-values-missing ${RELEASE}`],
        commit: [first, 'failed', 1],
      });
      await change(t, 'Add the values', values('3.8'));
      await t.pressesBestAction('succeeded', 'Deployed 1.0.0', RELEASE);
      await runs(t, '3.8');

      await t.push('Update web', values('3.10'));
      await t.acts('rollout', null, { clusters: ['folly'] }, 'succeeded', 'applied and ready');
      await runs(t, '3.10');
      await t.onCluster(({ real }) => confirmHelmHistory(real, 'web', ['superseded', 'deployed']));
      await t.shows({ incidents: [], verdict: 'ok' });
    },
  },
  {
    name: 'drift-enabled',
    title: 'drift is corrected without a new release',
    async run(t) {
      await drift(t, 'enabled');
      await t.onCluster(async ({ folly, real }) => {
        expect(await folly.get(WEB)).toMatchObject({ spec: { replicas: 1 } });
        await confirmHelmHistory(real, 'web', ['deployed']);
      });
      await t.showsEvent(RELEASE, 'DriftCorrected');
      await t.shows({ objects: { [RELEASE]: 'ready' }, incidents: [], verdict: 'ok' });
    },
  },
  {
    name: 'drift-warn',
    title: 'drift is reported and left, and a force is passed over until the drift is gone',
    async run(t) {
      await drift(t, 'warn');
      await t.onCluster(async ({ folly }) => expect(await folly.get(WEB)).toMatchObject({ spec: { replicas: 3 } }));
      await t.showsEvent(RELEASE, 'DriftDetected');
      await t.shows(warns(RELEASE, 'drifted', /Deployment \S+web is not as Helm released it.*`kubectl-edit`/));
      await t.acts('reconcile', RELEASE, { force: true }, 'failed', 'made no new release');
      await t.onCluster(async ({ folly, real }) => {
        await confirmHelmHistory(real, 'web', ['deployed']);
        await folly.patch(WEB, { spec: { replicas: 1 } }, 'kubectl-edit');
      });
      await t.acts('reconcile', RELEASE, { force: true }, 'succeeded', 'Deployed 1.0.0');
      await t.onCluster(({ real }) => confirmHelmHistory(real, 'web', ['superseded', 'deployed']));
      await t.shows({ objects: { [RELEASE]: 'ready' }, incidents: [], verdict: 'ok' });
    },
  },
  {
    name: 'chart-by-version',
    title: 'a chart in git is deployed only with a new version',
    async run(t) {
      await deliverGitChart(t, 'ChartVersion');
      await t.pause(1100);
      const edit = await change(t, 'Update the image', gitChart('1.0.0', '3.9'));
      await t.onCluster(({ folly }) => folly.reconcile(t.chartOf('web')));
      await runs(t, '3.8');
      await t.shows({ commit: [edit, 'blocked', 1] });

      const sha = await t.push('Release 1.1.0', gitChart('1.1.0', '3.10'));
      await t.acts('reconcile', RELEASE, WITH_SOURCE, 'succeeded', 'Deployed 1.1.0');
      await runs(t, '3.10');
      await t.shows({
        objects: { [RELEASE]: { revision: '1.1.0', lag: null } },
        verdict: 'ok',
        commit: [sha, 'applied', 0],
      });
    },
  },
  {
    name: 'chart-by-revision',
    title: 'a chart in git is deployed at every commit',
    async run(t) {
      await deliverGitChart(t, 'Revision');
      const sha = await t.push('Update the image', gitChart('1.0.0', '3.10'));
      await t.shows({ objects: { [RELEASE]: { lag: 'next-poll' } }, commit: [sha, 'not-fetched', 3] });
      await t.acts('reconcile', RELEASE, WITH_SOURCE, 'succeeded', `Deployed 1.0.0+${sha.slice(0, 12)}`);
      await runs(t, '3.10');
      await t.shows({ objects: { [RELEASE]: { lag: null } }, verdict: 'ok', commit: [sha, 'applied', 0] });

      const bad = await change(t, 'Break the chart', { 'charts/web/templates/bad.yaml': '{{ fail "no way" }}' });
      await t.onCluster(({ folly }) => folly.reaches(RELEASE, 'UpgradeFailed'));
      await t.shows({
        objects: { [RELEASE]: { status: 'failed', lag: 'apply-failing' } },
        incidents: [`helm-render-failed ${RELEASE}`],
        commit: [bad, 'failed', 1],
      });
    },
  },
  {
    name: 'chart-ref-oci',
    title: 'a release follows an OCIRepository to a new version, and to a tag that is pushed again',
    async run(t) {
      await t.onCluster(async ({ folly, real }) => {
        const spec = {
          interval: '1h',
          url: await real.pushChart('1.0.0', '3.8'),
          insecure: true,
          ref: { semver: '1.x' },
        };
        await folly.apply(object('OCIRepository', 'web', { spec }));
        await folly.reaches('OCIRepository/web', 'Succeeded');
      });
      await deliver(t, release({ chartRef: { kind: 'OCIRepository', name: 'web' } }));
      await t.onCluster(({ folly }) => folly.reaches(RELEASE, 'InstallSucceeded'));
      for (const tag of ['3.9', '3.10']) {
        await t.onCluster(({ real }) => real.pushChart('1.1.0', tag));
        await t.acts('reconcile', RELEASE, WITH_SOURCE, 'succeeded', 'Deployed 1.1.0');
        await runs(t, tag);
        await t.shows({ objects: { [RELEASE]: { status: 'ready', lag: null } }, verdict: 'ok' });
      }
    },
  },
  {
    name: 'chart-ref-chart',
    title: 'a release follows a HelmChart to a new version, and waits while that asks for one that does not exist',
    async run(t) {
      await t.addHelmRepository();
      const spec = {
        interval: '1h',
        chart: 'web',
        version: '1.x',
        sourceRef: { kind: 'HelmRepository', name: 'charts' },
      };
      await deliver(t, {
        ...release({ chartRef: { kind: 'HelmChart', name: 'web' } }),
        'apps/chart.yaml': yaml(object('HelmChart', 'web', { spec })),
      });
      await t.onCluster(async ({ folly, publishChart }) => {
        await folly.reaches(RELEASE, 'InstallSucceeded');
        await publishChart('1.1.0', '3.10');
      });
      await t.acts('reconcile', RELEASE, WITH_SOURCE, 'succeeded', 'Deployed 1.1.0');
      await runs(t, '3.10');

      await change(t, 'Ask for 2.x', {
        'apps/chart.yaml': yaml(object('HelmChart', 'web', { spec: { ...spec, version: '2.x' } })),
      });
      await t.onCluster(({ folly }) => folly.reaches('HelmChart/web', 'InvalidChartReference'));
      await t.acts('reconcile', RELEASE, {}, 'failed', 'Blocked');
      await t.shows({
        objects: { [RELEASE]: { status: 'blocked', lag: 'source-failing' } },
        incidents: ['chart-not-found HelmChart/web'],
        verdict: 'failing',
      });
    },
  },
];
