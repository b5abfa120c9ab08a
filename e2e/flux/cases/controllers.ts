import { expect } from 'vitest';
import type { Case } from '../support/case';
import type { CaseCluster } from '../support/case-cluster';
import type { Driver } from '../support/driver';
import { eventually } from '../support/eventually';
import { image, running } from '../support/manifests';
import { confirmHelmHistory } from '../support/second-opinion';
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

/** In the lab, the end of a controller's Pod is a SIGKILL. */
async function scale(cluster: CaseCluster, controller: string, replicas: number) {
  const id = `Deployment/flux-system/${controller}`;
  await cluster.patch(id, { spec: { replicas } });
  await eventually(async () => expect((await cluster.get(id)).status.availableReplicas ?? 0).toBe(replicas), 120_000);
}

/** The controller is started again whatever happens, since the cases after this one need it. */
export async function whileStopped(t: Driver, controller: string, work: () => Promise<void>) {
  await t.onCluster(({ folly }) => scale(folly, controller, 0));
  try {
    await work();
  } finally {
    await t.onCluster(({ folly }) => scale(folly, controller, 1));
  }
}

const down = (controller: string) => [`controller-down Deployment/flux-system/${controller}`];

export const CONTROLLER_CASES: Case[] = [
  {
    name: 'kustomize-controller-stopped',
    title: 'a commit is fetched while kustomize-controller is stopped',
    stopsController: true,
    settings: { actionTimeout: '3s' },
    async run(t) {
      await deliver(t, web('3.9'));
      const sha = await t.push('Update web', web('3.10'));
      await whileStopped(t, 'kustomize-controller', async () => {
        await t.fetch(({ folly }) => folly.has(WEB, running(image('3.9'))));
        await t.shows({
          objects: { [APPS]: { status: 'ready', warnings: ['controller-down'], lag: 'unknown' } },
          incidents: down('kustomize-controller'),
          verdict: 'failing',
          commit: [sha, 'fetched', 3],
        });
        const run = await t.acts('reconcile', APPS, {}, 'timed-out', 'has not answered');
        expect(run.warnings.map(({ code }) => code)).toEqual(['controller-down']);
      });
      await t.onCluster(async ({ folly }) => {
        await folly.reaches(APPS, APPLIED, sha);
        await folly.has(WEB, running(image('3.10')));
      });
      await t.shows({ incidents: [], verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'source-controller-stopped',
    title: 'source-controller is stopped, so that no artifact can be downloaded, and comes back with empty storage',
    stopsController: true,
    async run(t) {
      await deliver(t, web('3.9'));
      const sha = await t.push('Update web', web('3.10'));
      await whileStopped(t, 'source-controller', () =>
        t.shows({
          objects: { [SOURCE]: { warnings: ['controller-down'], lag: 'unknown' } },
          incidents: down('source-controller'),
          verdict: 'failing',
          commit: [sha, 'not-fetched', 3],
        }),
      );
      await t.acts('reconcile', APPS, WITH_SOURCE, 'succeeded', sha.slice(0, 7));
      await t.onCluster(({ folly }) => folly.has(WEB, running(image('3.10'))));
      await t.shows({ incidents: [], verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'killed-in-upgrade',
    title: 'helm-controller is killed in the middle of an upgrade',
    stopsController: true,
    async run(t) {
      await deliverRelease(t, release());
      const sha = await change(t, 'Update web', release({ values: { image: { tag: '3.10' }, minReadySeconds: 15 } }));
      await t.onCluster(({ folly }) => folly.has(WEB, running(image('3.10'))));
      await t.shows({ objects: { [RELEASE]: 'reconciling' }, verdict: 'progressing', commit: [sha, 'fetched'] });
      await whileStopped(t, 'helm-controller', async () => {
        await t.onCluster(({ real }) => confirmHelmHistory(real, 'web', ['deployed', 'pending-upgrade']));
        await t.shows({
          objects: { [RELEASE]: { status: 'reconciling', warnings: ['controller-down'] } },
          incidents: down('helm-controller'),
          commit: [sha, 'fetched', 3],
        });
      });
      await t.onCluster(async ({ folly, real }) => {
        await folly.reaches(RELEASE, 'UpgradeSucceeded');
        await confirmHelmHistory(real, 'web', ['superseded', 'failed', 'deployed']);
      });
      await t.shows({ objects: { [RELEASE]: 'ready' }, incidents: [], verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
];
