import { expect } from 'vitest';
import type { Case } from '../support/case';
import type { CaseCluster } from '../support/case-cluster';
import { helmRelease, image, object, running } from '../support/manifests';
import { APPS, RELEASE, WEB, web } from './steps';

export const AS_TENANT = { serviceAccountName: 'flux-applier' };

/** Creates the account, and lets it do anything to these resources in its namespace. */
export const grant = (cluster: CaseCluster, resources: string[]) =>
  cluster.apply(
    object('ServiceAccount', 'flux-applier'),
    object('Role', 'flux-applier', { rules: [{ apiGroups: ['*'], resources, verbs: ['*'] }] }),
    object('RoleBinding', 'flux-applier', {
      roleRef: { kind: 'Role', name: 'flux-applier' },
      subjects: [{ kind: 'ServiceAccount', name: 'flux-applier', namespace: cluster.namespace }],
    }),
  );

const denied = (...words: string[]) => ({
  status: 'failed',
  cause: 'rbac-denied',
  summary: expect.stringMatching(words.join('.*')),
});

export const TENANT_CASES: Case[] = [
  {
    name: 'tenant-kustomization',
    title: "a Kustomization's account is missing, then too weak, then right",
    async run(t) {
      const sha = await t.push('Begin', web('3.9'));
      await t.addGitRepository();
      await t.addKustomization('apps', AS_TENANT, 'ReconciliationFailed');
      const failing = { incidents: [`rbac-denied ${APPS}`], verdict: 'failing' };
      await t.shows({
        objects: { [APPS]: denied('flux-applier does not exist') },
        ...failing,
        commit: [sha, 'failed', 1],
      });

      await t.onCluster(({ folly }) => grant(folly, ['configmaps']));
      await t.acts('reconcile', APPS, {}, 'failed', 'forbidden');
      await t.onCluster(({ folly }) => folly.has(WEB, null));
      await t.shows({ objects: { [APPS]: denied('flux-applier may not', 'deployments') }, ...failing });

      await t.onCluster(({ folly }) => grant(folly, ['deployments']));
      await t.acts('reconcile', APPS, {}, 'succeeded', sha.slice(0, 7));
      await t.onCluster(({ folly }) => folly.has(WEB, running(image('3.9'))));
      await t.shows({ incidents: [], verdict: 'ok', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'tenant-release',
    title: "a release's account is missing, then too weak, then right",
    async run(t) {
      await t.addHelmRepository();
      await t.onCluster(async ({ folly }) => {
        await folly.apply(helmRelease('web', AS_TENANT));
        await folly.reaches(RELEASE, 'StateError');
      });
      const failing = { incidents: [`rbac-denied ${RELEASE}`], verdict: 'failing' };
      await t.shows({ objects: { [RELEASE]: denied('flux-applier does not exist') }, ...failing });

      await t.onCluster(({ folly }) => grant(folly, ['secrets']));
      await t.acts('reconcile', RELEASE, {}, 'failed', 'forbidden');
      await t.onCluster(({ folly }) => folly.has(WEB, null));
      await t.shows({ objects: { [RELEASE]: denied('flux-applier may not', 'deployments') }, ...failing });

      await t.onCluster(({ folly }) => grant(folly, ['*']));
      await t.pressesBestAction('succeeded', 'Deployed 1.0.0');
      await t.onCluster(({ folly }) => folly.has(WEB, running(image('3.9'))));
      await t.shows({ objects: { [RELEASE]: 'ready' }, incidents: [], verdict: 'ok' });
    },
  },
];
