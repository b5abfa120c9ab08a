/** Flux is Ready, and does the same work again in every run. */
import { expect } from 'vitest';
import type { Case } from '../support/case';
import type { CaseCluster } from '../support/case-cluster';
import type { Driver } from '../support/driver';
import { deployment, helmRelease, image, job, object, yaml } from '../support/manifests';
import { APPS, change, deliver, deliverRelease, RELEASE, release, SCANNING, WEB, warns, web } from './steps';

const AUTOSCALER = object('HorizontalPodAutoscaler', 'web', {
  spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }, minReplicas: 2, maxReplicas: 3 },
});

const RECONCILING = expect.objectContaining({ type: 'Reconciling' });

const scaledUp = (cluster: CaseCluster) =>
  cluster.has(WEB, { spec: { replicas: 2 }, status: { availableReplicas: 2 } });

/** Has an object run several times, each once `between` is over. */
async function runs(t: Driver, id: string, times: number, between: (cluster: CaseCluster) => Promise<unknown>) {
  for (let run = 0; run < times; run++) {
    await t.onCluster(async ({ folly }) => {
      await between(folly);
      await folly.reconcile(id);
      // A release looks for drift again after a correction.
      await folly.has(id, { status: { conditions: expect.not.arrayContaining([RECONCILING]) } });
    });
  }
  await t.onCluster(({ folly }) => between(folly));
}

const quiet = (id: string) => ({ objects: { [id]: { status: 'ready', warnings: [] } }, verdict: 'ok' });

export const REPEAT_CASES: Case[] = [
  {
    name: 'autoscaler-undone',
    title: "three commits to one Deployment are no alarm, but undoing its autoscaler's work in every run is",
    async run(t) {
      await deliver(t, web('3.7'));
      for (const tag of ['3.8', '3.10', '3.9']) await change(t, `Update web to ${tag}`, web(tag));
      await t.shows(quiet(APPS));
      await t.onCluster(({ folly }) => folly.apply(AUTOSCALER));
      await runs(t, APPS, 3, scaledUp);
      await t.shows(warns(APPS, 'corrected-every-run', /Deployment \S+web back.*HorizontalPodAutoscaler \S+web/));

      const unscaled = deployment('web', image('3.9'), { replicas: undefined });
      await change(t, 'Leave the replicas to the autoscaler', { 'apps/web.yaml': yaml(unscaled) });
      await runs(t, APPS, 1, scaledUp);
      await t.shows(quiet(APPS));
    },
  },
  {
    name: 'autoscaler-drift',
    title: "a release corrects its autoscaler's work as drift in every run",
    async run(t) {
      await deliverRelease(t, release({ driftDetection: { mode: 'enabled' } }));
      await t.onCluster(({ folly }) => folly.apply(AUTOSCALER));
      await runs(t, RELEASE, 3, scaledUp);
      await t.shows(warns(RELEASE, 'corrected-every-run', /Deployment \S+web back.*HorizontalPodAutoscaler \S+web/));

      const ignore = [{ paths: ['/spec/replicas'] }];
      await change(t, 'Ignore the replicas', release({ driftDetection: { mode: 'enabled', ignore } }));
      await runs(t, RELEASE, 1, scaledUp);
      await t.shows(quiet(RELEASE));
    },
  },
  {
    name: 'job-rerun',
    title: 'a Job is removed by its TTL, and so runs again at every interval',
    async run(t) {
      const migrate = (spec: object) => ({ 'apps/migrate.yaml': yaml(job('migrate', 'true', spec)) });
      const cleanedUp = (cluster: CaseCluster) => cluster.has('Job/migrate', null);
      await deliver(t, migrate({ ttlSecondsAfterFinished: 0 }));
      await t.onCluster(({ folly }) => cleanedUp(folly));
      await t.shows(quiet(APPS));
      await runs(t, APPS, 3, cleanedUp);
      await t.shows(warns(APPS, 'recreated-every-run', /Job \S+migrate again/));

      await change(t, 'Keep the Job', migrate({}));
      await runs(t, APPS, 1, (cluster) => cluster.has('Job/migrate', { status: { succeeded: 1 } }));
      await t.shows(quiet(APPS));
    },
  },
  {
    name: 'twin-releases',
    title: 'two HelmReleases manage one Helm release, so that each run of either upgrades it',
    settings: SCANNING,
    async run(t) {
      const TWIN = 'HelmRelease/twin';
      await deliverRelease(t, release());
      await t.onCluster(async ({ folly }) => {
        await folly.apply(helmRelease('twin', { releaseName: 'web' }));
        await folly.reaches(TWIN, 'UpgradeSucceeded');
      });
      await runs(t, RELEASE, 3, (cluster) => cluster.reconcile(TWIN));
      await t.shows(warns(RELEASE, 'upgraded-every-run', /HelmRelease \S+twin manages the same/, ['shared-object']));

      await t.onCluster(async ({ folly }) => {
        await folly.patch(TWIN, { spec: { suspend: true } });
        await folly.delete(TWIN);
        await folly.deletionsEnd();
        await folly.delete(t.chartOf('twin'));
        await folly.deletionsEnd();
        expect(await folly.get(WEB)).not.toBeNull();
      });
      await runs(t, RELEASE, 2, async () => {});
      await t.shows(quiet(RELEASE));
    },
  },
];
