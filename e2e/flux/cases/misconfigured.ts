/** Flux is Ready, or only waiting, although something is set up so that it cannot work. */
import { expect } from 'vitest';
import { HOUR, iso } from '../../../lib/formats/time';
import type { Case } from '../support/case';
import type { CaseCluster } from '../support/case-cluster';
import type { Driver } from '../support/driver';
import { typeOf } from '../support/kinds';
import { configMap, dependsOn, GIT_SOURCE, helmRelease, image, object, running, yaml } from '../support/manifests';
import { APPLIED, APPS, deliver, RELEASE, SOURCE, WEB, warns, web } from './steps';

const JOBS = 'Kustomization/jobs';
const RECEIVER = 'Receiver/git';
const jobs = (version: string) => ({ 'jobs/all.yaml': yaml(configMap('jobs', { version })) });

async function changeFlags(cluster: CaseCluster, controller: string, edit: (args: string[]) => string[]) {
  const id = `Deployment/flux-system/${controller}`;
  const [manager] = (await cluster.get(id)).spec.template.spec.containers;
  await cluster.patch(id, { spec: { template: { spec: { containers: [{ ...manager, args: edit(manager.args) }] } } } });
  const observedGeneration = (await cluster.get(id)).metadata.generation;
  await cluster.has(id, { status: { observedGeneration, replicas: 1, updatedReplicas: 1, availableReplicas: 1 } });
}

/** The flag is taken away again whatever happens, since the cases after this one need the usual controller. */
async function withFlag(t: Driver, controller: string, flag: string, work: () => Promise<void>) {
  await t.onCluster(({ folly }) => changeFlags(folly, controller, (args) => [...args, flag]));
  try {
    await work();
  } finally {
    await t.onCluster(({ folly }) => changeFlags(folly, controller, (args) => args.filter((arg) => arg !== flag)));
  }
}

export const MISCONFIGURED_CASES: Case[] = [
  {
    name: 'variable-emptied',
    title: 'without strict substitution, as before Flux 2.9, a variable that is not set becomes nothing',
    stopsController: true,
    run: (t) =>
      withFlag(t, 'kustomize-controller', '--feature-gates=StrictPostBuildSubstitutions=false', async () => {
        const variables = (data: object) => ({
          'variables/all.yaml': yaml(
            configMap('plain', data),
            object('Secret', 'hidden', { stringData: { KEY: 'k' } }),
          ),
        });
        const data = { url: `https://\${DOMAIN}/`, all: `\${ZONE} \${SIZE} \${KEY} \${PORT:=80} $\${HOME}` };
        await t.push('Begin', { ...variables({ SIZE: 'small' }), 'apps/all.yaml': yaml(configMap('settings', data)) });
        await t.addGitRepository();
        await t.addKustomization('variables');
        const substituteFrom = [
          { kind: 'Secret', name: 'hidden' },
          { kind: 'ConfigMap', name: 'plain' },
          { kind: 'ConfigMap', name: 'absent', optional: true },
        ];
        await t.addKustomization('apps', { postBuild: { substitute: { ZONE: 'north' }, substituteFrom } });
        await t.onCluster(({ folly }) =>
          folly.has('ConfigMap/settings', { data: { url: 'https:///', all: `north small k 80 \${HOME}` } }),
        );
        await t.shows(warns(APPS, 'variable-unset', /defines `\$\{DOMAIN\}` in apps\/all\.yaml, so/));

        const sha = await t.push('Define the domain', variables({ SIZE: 'small', DOMAIN: 'example.com' }));
        await t.fetch(async ({ folly }) => {
          await folly.reaches('Kustomization/variables', APPLIED, sha);
          await new Promise((resolve) => setTimeout(resolve, 1100));
          await folly.reconcile(APPS);
          await folly.has('ConfigMap/settings', { data: { url: 'https://example.com/' } });
        });
        await t.shows({ objects: { [APPS]: { warnings: [] } }, verdict: 'ok' });
      }),
  },
  {
    name: 'shard-unserved',
    title: 'a Kustomization is given to a shard that does not run',
    stopsController: true,
    run: (t) =>
      withFlag(t, 'kustomize-controller', '--watch-label-selector=!sharding.fluxcd.io/key', async () => {
        const label = (shard: string | null) => ({ metadata: { labels: { 'sharding.fluxcd.io/key': shard } } });
        await deliver(t, web('3.9'));
        await t.shows({ verdict: 'ok' });
        await t.onCluster(({ folly }) => folly.patch(APPS, label('east')));
        await t.shows(warns(APPS, 'shard-unserved', /east/));
        const sha = await t.push('Update web', web('3.10'));
        await t.fetch();
        await t.pause(2000);
        await t.onCluster(async ({ folly }) => {
          expect(await folly.get(WEB)).toMatchObject(running(image('3.9')));
          await folly.patch(APPS, label(null));
          await folly.reaches(APPS, APPLIED, sha);
        });
        await t.shows({ verdict: 'ok', commit: [sha, 'applied', 0] });
      }),
  },
  {
    name: 'cross-namespace-chart',
    title: "a release names another namespace's repository, which helm-controller refuses only in its log",
    stopsController: true,
    run: (t) =>
      withFlag(t, 'helm-controller', '--no-cross-namespace-refs=true', async () => {
        await t.addHelmRepository();
        const sourceRef = { kind: 'HelmRepository', name: 'charts', namespace: 'flux-system' };
        await t.onCluster(({ folly }) =>
          folly.apply(helmRelease('web', { chart: { spec: { chart: 'web', sourceRef } } })),
        );
        await t.pause(3000);
        await t.onCluster(async ({ folly }) => expect((await folly.get(RELEASE)).status.conditions).toBeUndefined());
        await t.shows(warns(RELEASE, 'cross-namespace-ref', /HelmRepository flux-system\/charts/, ['source-missing']));
        await t.onCluster(async ({ folly }) => {
          await folly.apply(helmRelease('web'));
          await folly.reaches(RELEASE, 'InstallSucceeded');
        });
        await t.shows({ objects: { [RELEASE]: { warnings: [] } }, verdict: 'ok' });
      }),
  },
  {
    name: 'ready-expr-false',
    title: 'a readyExpr stays false although its dependency is Ready',
    flux: '>=2.7',
    async run(t) {
      await deliver(t, { ...web('3.9'), ...jobs('1') });
      const gate = { dependsOn: [{ name: 'apps', readyExpr: 'dep.spec.prune == false' }] };
      await t.addKustomization('jobs', gate, 'DependencyNotReady');
      await t.shows({ objects: { [JOBS]: { status: 'reconciling', warnings: [] } }, verdict: 'progressing' });
      // Flux leaves the condition's time alone while it waits, so an earlier time stands for a longer wait.
      await t.onCluster(async ({ folly }) => {
        const { status } = await folly.get(JOBS);
        const conditions = status.conditions.map((each) => ({
          ...each,
          lastTransitionTime: iso(Date.now() - 3 * HOUR),
        }));
        const ref = { ...typeOf('Kustomization'), namespace: t.namespace, name: 'jobs' };
        await folly.api.patch(ref, { status: { conditions } }, { manager: 'suite', subresource: 'status' });
        await folly.reconcile(JOBS);
      });
      await t.shows(warns(JOBS, 'ready-expr-false', /dep\.spec\.prune == false/));
      await t.addKustomization('apps', { prune: false });
      await t.onCluster(({ folly }) => folly.reaches(JOBS, APPLIED));
      await t.shows({ verdict: 'ok' });
    },
  },
  {
    name: 'ready-expr-cycle',
    title: 'a cycle through a readyExpr keeps a commit from waking its members, which can run all the same',
    flux: '>=2.7',
    async run(t) {
      await deliver(t, { ...web('3.9'), ...jobs('1') });
      await t.addKustomization('jobs', dependsOn('apps'));
      await t.addKustomization('apps', { dependsOn: [{ name: 'jobs', readyExpr: 'dep.spec.prune == true' }] });
      const sha = await t.push('Update both', { ...web('3.10'), ...jobs('2') });
      await t.fetch();
      await t.pause(3000);
      await t.onCluster(async ({ folly }) => expect(await folly.get(WEB)).toMatchObject(running(image('3.9'))));
      const asleep = { status: 'ready', warnings: ['dependency-cycle'] };
      await t.shows({ objects: { [APPS]: asleep, [JOBS]: asleep }, incidents: [], verdict: 'attention' });
      for (const id of [APPS, JOBS]) await t.acts('reconcile', id, {}, 'succeeded', sha.slice(0, 7));
      await t.shows({ incidents: [], verdict: 'attention', commit: [sha, 'applied', 0] });
    },
  },
  {
    name: 'receiver-broken',
    title: 'a Receiver names a source that does not exist, and then gets no webhook for three commits',
    controllers: ['notification-controller'],
    async run(t) {
      const receive = (resource: object) =>
        t.onCluster(async ({ folly }) => {
          const spec = { type: 'generic', secretRef: { name: 'webhook' }, resources: [resource] };
          await folly.apply(
            object('Secret', 'webhook', { stringData: { token: 'open-sesame' } }),
            object('Receiver', 'git', { spec }),
          );
          await folly.reaches(RECEIVER, 'Succeeded');
        });
      await deliver(t, web('3.7'), {}, { interval: '2s' });
      await receive({ ...GIT_SOURCE, name: 'flux-system' });
      await t.shows(warns(RECEIVER, 'receiver-target-missing', /GitRepository \S+flux-system, which does not exist/));
      await receive(GIT_SOURCE);
      for (const tag of ['3.8', '3.9', '3.10']) {
        await t.shows({ objects: { [RECEIVER]: { warnings: [] } } });
        const sha = await t.push(`Update web to ${tag}`, web(tag));
        await t.onCluster(({ folly }) => folly.reaches(APPS, APPLIED, sha));
      }
      await t.shows(warns(RECEIVER, 'webhook-silent', /GitRepository \S+infra/));
      // A request that is not in the form of the flux CLI's stands for the Receiver's own.
      await t.onCluster(({ folly }) => folly.reconcile(SOURCE));
      await t.shows({ objects: { [RECEIVER]: { warnings: [] } }, verdict: 'ok' });
    },
  },
];
