/** Kinds whose suspension is not what `spec.suspend` usually means. */
import type { Case } from '../support/case';
import { image, object, running } from '../support/manifests';
import { APPLIED, APPS, deliver, deliverThroughGenerator, RELEASE, release, WEB, web } from './steps';

export const UNUSUAL_SUSPEND_CASES: Case[] = [
  {
    name: 'suspend-oci-charts',
    title: 'suspending a HelmRepository of type oci is refused, and done by hand it freezes nothing',
    async run(t) {
      const id = 'HelmRepository/charts';
      await t.onCluster(async ({ folly, real }) => {
        const url = (await real.pushChart('1.0.0')).replace(/\/web$/, '');
        await folly.apply(object('HelmRepository', 'charts', { spec: { type: 'oci', url, insecure: true } }));
      });
      await deliver(t, release());
      await t.onCluster(({ folly }) => folly.reaches(RELEASE, 'InstallSucceeded'));
      await t.acts('suspend', id, {}, 'refused', `Suspend HelmRelease ${t.namespace}/web instead`);
      await t.onCluster(async ({ folly, real }) => {
        await folly.patch(id, { spec: { suspend: true } });
        await real.pushChart('1.1.0', '3.10');
        await folly.reconcile(t.chartOf('web'));
        await folly.reaches(RELEASE, 'UpgradeSucceeded');
        await folly.has(WEB, running(image('3.10')));
      });
      await t.shows({ objects: { [RELEASE]: { status: 'ready', revision: '1.1.0', lag: null } }, incidents: [] });
    },
  },
  {
    name: 'suspend-generator',
    title: 'an ArtifactGenerator is disabled by its annotation, and resumed',
    controllers: ['source-watcher'],
    async run(t) {
      const id = 'ArtifactGenerator/apps';
      await t.push('Begin', web('3.9'));
      await t.addGitRepository();
      await deliverThroughGenerator(t);
      await t.onCluster(({ folly }) =>
        folly.patch(id, { metadata: { annotations: { 'source.extensions.fluxcd.io/reconcile': 'Disabled' } } }),
      );
      await t.push('Update web', web('3.10'));
      await t.fetch();
      await t.pause(2000);
      await t.onCluster(({ folly }) => folly.has(WEB, running(image('3.9'))));
      await t.shows({ objects: { [id]: 'suspended' } });
      await t.acts('reconcile', id, {}, 'refused', 'is suspended');
      await t.acts('resume', id, {}, 'succeeded', 'Resumed');
      await t.onCluster(async ({ folly }) => {
        await folly.has(WEB, running(image('3.10')));
        await folly.reaches(APPS, APPLIED);
      });
      await t.shows({ verdict: 'ok' });
    },
  },
];
