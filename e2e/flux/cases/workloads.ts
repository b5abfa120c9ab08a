/** What Flux calls Ready without having looked: its default is not to wait. */
import { expect } from 'vitest';
import type { Case } from '../support/case';
import type { Driver } from '../support/driver';
import { typeOf } from '../support/kinds';
import {
  claim,
  deployment,
  image,
  jobPod,
  MISSING,
  MISSING_IMAGE,
  object,
  SHELL_IMAGE,
  yaml,
} from '../support/manifests';
import { APPS, change, deliver, deliverRelease, RELEASE, release, WEB, web } from './steps';

const WELL = { incidents: [], verdict: 'ok' };
const WARNED = { status: 'ready', warnings: ['workload-failing'] };
/** Longer than Headway lets a Pod retry its image, and than it waits for a workload that has gone. */
const PULL_RETRIES_MS = 32_000;
const MISSING_MS = 6000;

function workload(kind: string, name: string, container: object, spec: object = {}, pod: object = {}) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'app', ...container }], ...pod } };
  return object(kind, name, { spec: { selector: { matchLabels: labels }, template, ...spec } });
}

const job = (command: string, spec: object = {}) => ({
  'apps/job.yaml': yaml(
    object('Job', 'migrate', { spec: { backoffLimit: 0, template: { spec: jobPod(command) }, ...spec } }),
  ),
});

const rolledOut = (t: Driver, id = WEB) => t.onCluster(({ folly }) => folly.rollsOut(id));

const stalls = (t: Driver) =>
  t.onCluster(({ folly }) =>
    folly.has(WEB, {
      status: { conditions: expect.arrayContaining([expect.objectContaining({ reason: 'ProgressDeadlineExceeded' })]) },
    }),
  );

/** Fails if Headway warns or opens an incident at any moment of `work`, however briefly. */
async function staysQuiet(t: Driver, work: () => Promise<unknown>) {
  const warnings: string[] = [];
  const unsubscribe = t.headway.fleet.subscribe(({ entries }) => {
    warnings.push(...entries.flatMap(({ after }) => after?.resource.warnings.map(({ summary }) => summary) ?? []));
  });
  await work();
  await t.shows(WELL);
  unsubscribe();
  expect(warnings).toEqual([]);
}

export const WORKLOAD_CASES: Case[] = [
  {
    name: 'image-missing',
    title: 'a rollout to an image that does not exist is in progress, fails before its deadline, and is reverted',
    async run(t) {
      await deliver(t, web('3.9'));
      await rolledOut(t);
      await t.shows(WELL);
      const sha = await change(t, 'Update web', { 'apps/web.yaml': yaml(deployment('web', MISSING_IMAGE)) });
      await t.shows({
        objects: { [APPS]: { status: 'ready', warnings: [], workloads: [`${WEB} progressing`] } },
        incidents: [],
        verdict: 'progressing',
        commit: [sha, 'fetched', 3],
      });
      await t.pause(PULL_RETRIES_MS);
      await t.shows({
        objects: { [APPS]: WARNED },
        incidents: [`workload-stalled ${APPS}`],
        says: `web cannot finish its rollout: image ${MISSING_IMAGE} cannot be pulled`,
        verdict: 'failing',
        commit: [sha, 'failed', 1],
      });
      expect((await t.headway.get('incidents')).items[0].revision).toContain(sha);
      const revert = await change(t, 'Revert "Update web"', web('3.9'));
      await rolledOut(t);
      await t.shows({ ...WELL, commit: [revert, 'applied', 0] });
    },
  },
  {
    name: 'image-missing-no-wait',
    title: 'a rollout to an image that does not exist passes its deadline',
    async run(t) {
      await deliver(t, web('3.9'));
      const broken = deployment('web', MISSING_IMAGE, { progressDeadlineSeconds: 2 });
      const sha = await change(t, 'Update web', { 'apps/web.yaml': yaml(broken) });
      await stalls(t);
      await t.shows({
        objects: { [APPS]: WARNED },
        says: MISSING_IMAGE,
        verdict: 'failing',
        commit: [sha, 'failed', 1],
      });
    },
  },
  {
    name: 'crash-loop',
    title: "a StatefulSet's and a DaemonSet's new Pods keep crashing",
    async run(t) {
      const files = (db: object, agent: object) => ({
        'apps/db.yaml': yaml(workload('StatefulSet', 'db', db)),
        'apps/agent.yaml': yaml(workload('DaemonSet', 'agent', agent)),
      });
      const [sound, crashing] = [{ image: image('3.9') }, { image: SHELL_IMAGE, command: ['false'] }];
      const failing = { objects: { [APPS]: WARNED }, incidents: [`workload-stalled ${APPS}`], verdict: 'failing' };
      await deliver(t, files(sound, sound));
      await t.shows(WELL);
      await change(t, 'Update the agent', files(sound, crashing));
      await t.shows({ ...failing, says: 'agent cannot finish its rollout: container app of Pod' });
      await change(t, 'Mend the agent', files(sound, { image: image('3.10') }));
      await t.shows(WELL);
      const sha = await change(t, 'Update the database', files(crashing, { image: image('3.10') }));
      await t.shows({ ...failing, says: 'keeps crashing (exit code 1)', commit: [sha, 'failed', 1] });
    },
  },
  {
    name: 'claim-unbound',
    title: "a Pod cannot be scheduled, because its claim's storage class does not exist",
    async run(t) {
      const data = claim('data');
      const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
      await deliver(t, {
        'apps/data.yaml': yaml({ ...data, spec: { ...data.spec, storageClassName: 'fast.invalid' } }),
        'apps/web.yaml': yaml(
          workload('Deployment', 'web', { image: image('3.9') }, { progressDeadlineSeconds: 2 }, { volumes }),
        ),
      });
      await stalls(t);
      await t.shows({
        incidents: [`workload-stalled ${APPS}`],
        says: 'unbound immediate PersistentVolumeClaims',
        verdict: 'failing',
      });
    },
  },
  {
    name: 'workload-deleted',
    title: 'a Deployment is deleted by hand, and a reconcile brings it back',
    async run(t) {
      await deliver(t, web('3.9'));
      await rolledOut(t);
      await t.shows(WELL);
      await t.onCluster(({ folly }) => folly.delete(WEB));
      await t.shows({ objects: { [APPS]: { workloads: [`${WEB} progressing`] } }, incidents: [] });
      await t.pause(MISSING_MS);
      await t.shows({
        objects: { [APPS]: WARNED },
        incidents: [`workload-missing ${APPS}`],
        says: 'web does not exist',
        verdict: 'failing',
      });
      await t.pressesBestAction('succeeded', 'Applied');
      await rolledOut(t);
      await t.shows(WELL);
    },
  },
  {
    name: 'job-fails',
    title: 'a Job fails, and is still reported once its TTL has removed it',
    async run(t) {
      await deliver(t, job('false', { ttlSecondsAfterFinished: 8 }));
      const failing = {
        objects: { [APPS]: WARNED },
        incidents: [`workload-job-failed ${APPS}`],
        says: 'failed (exit code 1)',
      };
      await t.shows(failing);
      await t.onCluster(({ folly }) => folly.has('Job/migrate', null));
      await t.pause(1000);
      await t.shows(failing);
      await change(t, 'Mend the migration', job('true'));
      await t.shows(WELL);
    },
  },
  {
    name: 'quiet-workloads',
    title: 'a slow rollout, scaling, a lost Pod, a Job removed by its TTL and a prune raise no alarm',
    async run(t) {
      // Without replicas in git, as under an autoscaler.
      const app = (tag: string) => ({
        'apps/web.yaml': yaml(workload('Deployment', 'web', { image: image(tag) }, { minReadySeconds: 2 })),
      });
      const scale = (replicas: number) =>
        t.onCluster(async ({ folly }) => {
          await folly.patch(WEB, { spec: { replicas } }, 'kube-controller-manager');
          await folly.rollsOut(WEB);
        });
      await staysQuiet(t, async () => {
        await deliver(t, {
          ...app('3.9'),
          ...job('true', { ttlSecondsAfterFinished: 0 }),
          'apps/data.yaml': yaml(claim('data')),
        });
        await rolledOut(t);
        await t.onCluster(({ folly }) => folly.has('Job/migrate', null));
        await change(t, 'Update web', app('3.10'));
        await rolledOut(t);
        for (const replicas of [3, 0, 1]) await scale(replicas);
        await t.onCluster(async ({ folly }) => {
          for (const { metadata } of await folly.list([typeOf('Pod')])) await folly.delete(`Pod/${metadata.name}`);
          await folly.has(WEB, { status: { unavailableReplicas: 1 } });
        });
        await t.shows(WELL);
        await rolledOut(t);
        await change(t, 'Remove web', { 'apps/web.yaml': null });
        await t.pause(MISSING_MS);
      });
    },
  },
  {
    name: 'release-without-wait',
    title: 'a release that does not wait is upgraded to an image that does not exist',
    async run(t) {
      const unwaited = { install: { disableWait: true }, upgrade: { disableWait: true } };
      await deliverRelease(t, release(unwaited));
      await rolledOut(t);
      await t.shows(WELL);
      const sha = await change(t, 'Update web', release({ ...unwaited, values: { image: MISSING } }));
      await t.onCluster(({ folly }) => folly.reaches(RELEASE, 'UpgradeSucceeded'));
      await t.shows({ incidents: [], verdict: 'progressing', commit: [sha, 'fetched', 3] });
      await t.pause(PULL_RETRIES_MS);
      await t.shows({
        objects: { [RELEASE]: WARNED },
        incidents: [`workload-stalled ${RELEASE}`],
        says: MISSING_IMAGE,
        commit: [sha, 'failed', 1],
        verdict: 'failing',
      });
    },
  },
];
