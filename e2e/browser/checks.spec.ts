import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { MemoryCluster } from '../../lib/demo/api-server/memory-cluster';
import { PodLogs } from '../../lib/demo/api-server/pod-logs';
import { startApiServer } from '../../lib/demo/api-server/server';
import type { KubeObject } from '../../lib/demo/cluster';
import { claim, deployment, GIT_SOURCE, object } from '../flux/support/manifests';
import { scratchDir } from '../support/headway';
import { expectWellMade, open } from './support/checks';
import { expect, test } from './support/test';

const revision = `main@sha1:${'a'.repeat(40)}`;
const inventory = { entries: [{ id: 'shop_data__PersistentVolumeClaim', v: 'v1' }] };

function ready(kind: string, name: string, spec: object, status: object, conditions: object[] = []) {
  const all = [{ type: 'Ready', status: 'True', reason: 'Succeeded', observedGeneration: 1 }, ...conditions];
  const fields = { spec: { interval: '1h', ...spec }, status: { observedGeneration: 1, conditions: all, ...status } };
  return object(kind, name, fields, { namespace: 'shop', generation: 1, uid: name });
}

const applier = (name: string) =>
  ready('Kustomization', name, { prune: true, sourceRef: GIT_SOURCE }, { lastAppliedRevision: revision, inventory });

const controller = (name: string) => ({
  ...deployment(name, `ghcr.io/fluxcd/${name}:v1.9.0`),
  metadata: { name, namespace: 'flux-system' },
  status: { availableReplicas: 1 },
});

/** The stand-in has no drift detection, so these are written as Flux leaves them. */
const OBJECTS = [
  ...['source-controller', 'kustomize-controller', 'helm-controller'].map(controller),
  ready('GitRepository', 'infra', { url: 'https://git.example.com/infra' }, { artifact: { revision } }),
  { ...claim('data', { namespace: 'shop', uid: 'data' }), status: { phase: 'Bound' } },
  applier('apps'),
  applier('storage'),
  ready(
    'HelmRelease',
    'cache',
    { driftDetection: { mode: 'warn' } },
    { history: [{ version: 1, status: 'deployed', chartVersion: '1.0.0' }] },
    [{ type: 'Drifted', status: 'True', reason: 'DriftDetected', message: 'Service/shop/cache removed' }],
  ),
];

test("a check's cause and remedy are on the overview and on the object's page", async ({ page, serve }) => {
  const cluster = new MemoryCluster('folly');
  for (const each of OBJECTS) cluster.store.write(each as KubeObject);
  const server = await startApiServer([{ cluster, logs: new PodLogs(Date.now) }]);
  try {
    const kubeconfig = path.join(scratchDir(), 'kubeconfig');
    const clusters = [{ name: 'folly', cluster: { server: server.urlOf('folly') } }];
    const contexts = [{ name: 'folly', context: { cluster: 'folly', user: 'admin' } }];
    writeFileSync(kubeconfig, JSON.stringify({ clusters, contexts, users: [{ name: 'admin', user: {} }] }));
    const { url } = await serve(['--kubeconfig', kubeconfig]);

    await open(page, url);
    const row = page.locator('main [data-row]').filter({ hasText: 'Service shop/cache has been deleted' });
    await row.getByRole('button', { name: 'How to fix' }).click();
    await expect(row).toContainText('driftDetection.mode: enabled');
    await expectWellMade(page);

    await page.getByRole('link', { name: /both apply PersistentVolumeClaim shop\/data/ }).click();
    await expect(page.getByText('An object has two owners', { exact: true })).toBeVisible();
    await expect(page.getByText('Keep it in one of the two')).toBeVisible();
    await expectWellMade(page);

    await open(page, `${url}/terminating/removal?target=folly/Kustomization/shop/apps`);
    await expect(page.getByText('1 Flux object still depends on what goes')).toBeVisible();
    await expect(page.getByRole('region', { name: 'Still depends on it' })).toContainText('storage');
    await page.goto('about:blank');
  } finally {
    await server.stop();
  }
});
