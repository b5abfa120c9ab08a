import { expect } from 'vitest';
import type { Case } from '../support/case';
import { configMap, image, MISSING, MISSING_IMAGE, object, running, service, yaml } from '../support/manifests';
import { confirmHelmHistory } from '../support/second-opinion';
import { change, deliverRelease, RELEASE, release, WEB } from './steps';

const UNPULLABLE = { timeout: '4s', values: { image: MISSING } };
const ROLL_BACK = { upgrade: { remediation: { retries: 1 } }, rollback: { timeout: '2m' } };
const saying = (words: string) => expect.stringContaining(words);

export const HELM_FAILURE_CASES: Case[] = [
  {
    name: 'install-fails',
    title: 'an install times out, and a commit mends it',
    standIn: true,
    async run(t) {
      const bad = await deliverRelease(t, release(UNPULLABLE), 'RetriesExceeded');
      await t.onCluster(async ({ folly, real }) => {
        await folly.has(WEB, running(MISSING_IMAGE));
        await confirmHelmHistory(real, 'web', ['failed']);
      });
      await t.shows({
        objects: {
          [RELEASE]: { status: 'failed', summary: saying(MISSING_IMAGE), revision: null, lag: 'apply-failing' },
        },
        incidents: [`helm-retries-exhausted ${RELEASE}`],
        verdict: 'failing',
        commit: [bad, 'failed', 1],
      });

      const sha = await change(t, 'Use an image that exists', release());
      await t.onCluster(async ({ folly, real }) => {
        await folly.reaches(RELEASE, 'UpgradeSucceeded');
        await folly.has(WEB, running(image('3.9')));
        await confirmHelmHistory(real, 'web', ['superseded', 'deployed']);
      });
      await t.shows({
        objects: { [RELEASE]: { revision: '1.0.0' } },
        incidents: [],
        verdict: 'ok',
        commit: [sha, 'applied', 0],
      });
    },
  },
  {
    name: 'upgrade-rolls-back',
    title: 'an upgrade is rolled back until its retries are exhausted, and is then reverted',
    standIn: true,
    async run(t) {
      await deliverRelease(t, release(ROLL_BACK));
      const bad = await change(t, 'Update web', release({ ...ROLL_BACK, ...UNPULLABLE }));
      await t.onCluster(async ({ folly, real }) => {
        await folly.reaches(RELEASE, 'RetriesExceeded');
        await folly.has(WEB, running(image('3.9')));
        await confirmHelmHistory(real, 'web', ['superseded', 'failed', 'superseded', 'failed', 'deployed']);
      });
      await t.shows({
        objects: { [RELEASE]: { status: 'failed', revision: '1.0.0' } },
        incidents: [`helm-retries-exhausted ${RELEASE}`],
        verdict: 'failing',
        commit: [bad, 'failed', 1],
      });

      const sha = await change(t, 'Revert "Update web"', release(ROLL_BACK));
      await t.onCluster(({ folly }) => folly.reaches(RELEASE, 'UpgradeSucceeded'));
      await t.shows({ objects: { [RELEASE]: 'ready' }, incidents: [], verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'reset',
    title: 'after the cause is gone, a plain reconcile does not retry an exhausted release, and the reset does',
    async run(t) {
      await deliverRelease(t, release(ROLL_BACK));
      await t.onCluster(async ({ folly }) => {
        await folly.apply(object('ResourceQuota', 'services', { spec: { hard: { services: '0' } } }));
        await folly.has('ResourceQuota/services', { status: { used: { services: '0' } } });
      });
      const values = { image: { tag: '3.10' }, extra: [service('web')] };
      const sha = await change(t, 'Add a Service', release({ ...ROLL_BACK, values }));
      await t.onCluster(async ({ folly }) => {
        await folly.reaches(RELEASE, 'RetriesExceeded');
        await folly.has(WEB, running(image('3.9')));
      });
      await t.shows({
        objects: { [RELEASE]: { status: 'failed', summary: saying('ResourceQuota') } },
        verdict: 'failing',
        commit: [sha, 'failed', 1],
      });

      await t.onCluster(({ folly }) => folly.delete('ResourceQuota/services'));
      await t.acts('reconcile', RELEASE, {}, 'failed', 'retries are exhausted');
      await t.onCluster(({ folly }) => folly.has('Service/web', null));
      await t.pressesBestAction('succeeded', 'Deployed 1.0.0');
      await t.onCluster(async ({ folly }) => {
        expect(await folly.get(WEB)).toMatchObject(running(image('3.10')));
        expect(await folly.get('Service/web')).not.toBeNull();
      });
      await t.shows({ incidents: [], verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'no-rollback-target',
    title: 'an install fails and so does the next upgrade, which has nothing to roll back to',
    async run(t) {
      const stuck = (tag: string) => release({ ...ROLL_BACK, values: { image: { tag }, extra: [service('web')] } });
      await t.onCluster(async ({ folly }) => {
        await folly.apply(object('ResourceQuota', 'services', { spec: { hard: { services: '0' } } }));
        await folly.has('ResourceQuota/services', { status: { used: { services: '0' } } });
      });
      await deliverRelease(t, stuck('3.9'), 'RetriesExceeded');
      const sha = await change(t, 'Update web', stuck('3.10'));
      await t.onCluster(({ folly }) => folly.reaches(RELEASE, 'MissingRollbackTarget'));
      await t.shows({
        objects: { [RELEASE]: { status: 'failed', summary: saying('ResourceQuota'), remedy: saying('roll back to') } },
        verdict: 'failing',
      });

      await t.onCluster(({ folly }) => folly.delete('ResourceQuota/services'));
      await t.acts('reconcile', RELEASE, {}, 'failed', 'reset');
      await t.onCluster(({ folly }) => folly.has('Service/web', null));
      await t.pressesBestAction('succeeded', 'Deployed 1.0.0');
      await t.onCluster(({ folly }) => folly.has('Service/web', {}));
      await t.shows({ incidents: [], verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'slow-upgrade',
    title: "an upgrade outlasts the release's timeout and Headway's, but not its own",
    settings: { actionTimeout: '2s' },
    async run(t) {
      const valuesFrom = [{ kind: 'ConfigMap', name: 'settings', optional: true }];
      await deliverRelease(
        t,
        release({ timeout: '1s', install: { timeout: '2m' }, upgrade: { timeout: '2m' }, valuesFrom }),
      );
      const slow = yaml({ image: { tag: '3.10' }, minReadySeconds: 8 });
      await t.onCluster(({ folly }) => folly.apply(configMap('settings', { 'values.yaml': slow })));
      await t.acts('reconcile', RELEASE, {}, 'succeeded', 'Deployed 1.0.0');
      await t.onCluster(({ real }) => confirmHelmHistory(real, 'web', ['superseded', 'deployed']));
    },
  },
  {
    name: 'hook-fails',
    title: "a pre-upgrade hook's Job fails",
    async run(t) {
      await deliverRelease(t, release({ values: { hook: 'true' } }));
      const sha = await change(t, 'Migrate', release({ values: { hook: 'false', image: { tag: '3.10' } } }));
      await t.onCluster(async ({ folly, real }) => {
        await folly.reaches(RELEASE, 'RetriesExceeded');
        await folly.has('Job/web-migrate', { status: { failed: 1 } });
        await folly.has(WEB, running(image('3.9')));
        await confirmHelmHistory(real, 'web', ['deployed', 'failed']);
      });
      await t.shows({
        objects: {
          [RELEASE]: {
            status: 'failed',
            summary: expect.stringMatching(/Pod \S+\/web-migrate-\w+ failed \(exit code 1/),
            revision: '1.0.0',
          },
        },
        incidents: [`helm-hook-failed ${RELEASE}`],
        verdict: 'failing',
        commit: [sha, 'failed', 1],
      });
      await t.acts('reconcile', RELEASE, { force: true }, 'failed', 'hook');
    },
  },
  {
    name: 'test-fails',
    title: "an upgrade succeeds and the chart's test fails",
    async run(t) {
      const tested = (test: string) => release({ test: { enable: true }, values: { test } });
      const first = await deliverRelease(t, tested('true'), 'TestSucceeded');
      await t.shows({ objects: { [RELEASE]: 'ready' }, verdict: 'ok', commit: [first, 'applied'] });
      const sha = await change(t, 'Break the test', tested('false'));
      await t.onCluster(async ({ folly, real }) => {
        await folly.reaches(RELEASE, 'RetriesExceeded');
        await folly.has('Pod/web-test', { status: { phase: 'Failed' } });
        await confirmHelmHistory(real, 'web', ['superseded', 'deployed']);
      });
      await t.shows({
        objects: { [RELEASE]: { status: 'failed', summary: saying('web-test') } },
        incidents: [`helm-hook-failed ${RELEASE}`],
        verdict: 'failing',
        commit: [sha, 'failed', 1],
      });
      await t.acts('reconcile', RELEASE, { reset: true }, 'failed', 'test');
    },
  },
];
