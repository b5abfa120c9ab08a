/** Where Headway is known to be wrong. Each case ends with the right answer, and none is counted as passed. */
import { expect } from 'vitest';
import type { Case } from '../support/case';
import { claim, configMap, deployment, image, MISSING_IMAGE, object, running, yaml } from '../support/manifests';
import { KEEP } from './deletion';
import { deliverGitChart, drift, gitChart, VALUES_FROM, values } from './helm-inputs';
import { APPS, change, deliver, deliverRelease, RELEASE, release, SCANNING, WEB, web } from './steps';

export const KNOWN_FAULT_CASES: Case[] = [
  {
    name: 'image-missing-no-wait',
    title: 'without `wait`, a commit names an image that does not exist',
    knownFault: 'the commit is called applied, and the verdict is green.',
    async run(t) {
      await deliver(t, web('3.9'));
      const broken = deployment('web', MISSING_IMAGE, { progressDeadlineSeconds: 2 });
      const sha = await change(t, 'Update web', { 'apps/web.yaml': yaml(broken) });
      await t.onCluster(({ folly }) =>
        folly.has(WEB, {
          status: {
            conditions: expect.arrayContaining([expect.objectContaining({ reason: 'ProgressDeadlineExceeded' })]),
          },
        }),
      );
      await t.shouldShow({ verdict: 'failing', commit: [sha, 'failed', 1] });
    },
  },
  {
    name: 'values-from-changed',
    title: "a commit changes a release's ConfigMap, which wakes nothing",
    knownFault: 'the commit is called applied while the release runs the old values.',
    async run(t) {
      await deliverRelease(t, { ...VALUES_FROM, ...values('3.9') });
      const sha = await change(t, 'Update web', values('3.10'));
      await t.onCluster(({ folly }) => folly.has(WEB, running(image('3.9'))));
      await t.shouldShow({ commit: [sha, 'fetched', 3] });
    },
  },
  {
    name: 'variable-emptied',
    title: 'before Flux 2.9, a variable that is not set becomes nothing',
    flux: '<2.9',
    knownFault: 'nothing says that the variable was not set.',
    async run(t) {
      const files = { 'apps/settings.yaml': yaml(configMap('settings', { url: `https://\${DOMAIN}/` })) };
      await deliver(t, files, { postBuild: { substitute: { ZONE: 'north' } } });
      await t.onCluster(({ folly }) => folly.has('ConfigMap/settings', { data: { url: 'https:///' } }));
      await t.shouldShow({ verdict: 'attention' });
    },
  },
  {
    name: 'drift-left',
    title: 'a release has drifted, and drift detection only warns',
    knownFault: 'the verdict is green.',
    async run(t) {
      await drift(t, 'warn');
      await t.onCluster(({ folly }) => folly.has(WEB, { spec: { replicas: 3 } }));
      await t.shouldShow({ verdict: 'attention' });
    },
  },
  {
    name: 'chart-edit-never-deployed',
    title: 'a chart in git is edited without a new version',
    knownFault: 'the release shows no lag, and the verdict says that main is running.',
    async run(t) {
      await deliverGitChart(t, 'ChartVersion');
      await t.pause(1100);
      await change(t, 'Update the image', gitChart('1.0.0', '3.9'));
      await t.onCluster(async ({ folly }) => {
        await folly.reconcile(t.chartOf('web'));
        await folly.has(WEB, running(image('3.8')));
      });
      await t.shouldShow({ verdict: 'attention' });
    },
  },
  {
    name: 'suspended-change-hidden',
    title: 'a commit changes a suspended release',
    knownFault: 'the verdict says that main is running.',
    async run(t) {
      await deliverRelease(t, release());
      await t.acts('suspend', RELEASE, {}, 'succeeded', 'Suspended');
      await change(t, 'Update web', release({ values: { image: { tag: '3.10' } } }));
      await t.onCluster(({ folly }) => folly.has(WEB, running(image('3.9'))));
      await t.shouldShow({ verdict: 'attention' });
    },
  },
  {
    name: 'kept-by-hand',
    title: "Helm's mark `keep` is put on a live claim, and not in the chart",
    settings: SCANNING,
    knownFault: 'the removal preview says that the claim stays, and Helm deletes it.',
    async run(t) {
      await deliverRelease(t, release({ install: { disableWait: true }, values: { extra: [claim('data')] } }));
      await t.onCluster(({ folly }) =>
        folly.patch('PersistentVolumeClaim/data', { metadata: KEEP }, 'kubectl-annotate'),
      );
      const { pruned } = await t.preview(RELEASE);
      const went = await t.delete(RELEASE);
      await t.should(async () => expect(pruned).toEqual(went));
    },
  },
  {
    name: 'generated-artifact',
    title: 'a commit lies behind an ArtifactGenerator that is disabled',
    controllers: ['source-watcher'],
    knownFault: 'the generator is not shown as suspended, nor the commit as blocked.',
    async run(t) {
      const id = 'ArtifactGenerator/apps';
      await t.push('Begin', web('3.9'));
      await t.addGitRepository();
      await t.onCluster(async ({ folly }) => {
        const sources = [{ alias: 'infra', kind: 'GitRepository', name: 'infra' }];
        const artifacts = [{ name: 'apps', copy: [{ from: '@infra/apps/**', to: '@artifact/apps/' }] }];
        await folly.apply(object('ArtifactGenerator', 'apps', { spec: { sources, artifacts } }));
        await folly.reaches(id, 'Succeeded');
      });
      await t.addKustomization('apps', { sourceRef: { kind: 'ExternalArtifact', name: 'apps' } });
      await t.shows({ objects: { [APPS]: 'ready' }, verdict: 'ok' });
      await t.onCluster(({ folly }) =>
        folly.patch(id, { metadata: { annotations: { 'source.extensions.fluxcd.io/reconcile': 'Disabled' } } }),
      );
      const sha = await t.push('Update web', web('3.10'));
      await t.fetch(({ folly }) => folly.has(WEB, running(image('3.9'))));
      await t.shouldShow({ objects: { [id]: 'suspended' }, commit: [sha, 'blocked', 1] });
    },
  },
];
