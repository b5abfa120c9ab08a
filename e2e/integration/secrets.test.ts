import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Ref } from '../../lib/api/ref';
import type { KubeObject } from '../../lib/demo/cluster';
import { gitRepository, helmRelease, helmRepository, kustomization, manifest } from '../../lib/demo/world/manifests';
import { type Lab, startLab } from '../lab/lab';
import { serveInProcess, spawnHeadway } from '../support/headway';
import { contextFor, writeKubeconfig } from '../support/kubeconfig';
import { user } from '../support/signed-in';

/** Each secret says where it was planted, so that a failure does too. */
const secret = (place: string) => `planted-${place}-planted`;
const MARK = /planted-[a-z-]+?-planted/g;
const PROXY_SECRET = secret('proxy-secret');

const FAILURES: Record<string, string> = {
  invalid: `Secret/apps/db dry-run failed (Invalid): Secret "db" is invalid: data[pw]: Invalid value: "${secret('invalid-value')}": must be base64`,
  typed: `Secret/apps/db dry-run failed: failed to create typed patch object (apps/db; /v1, Kind=Secret): .stringData.pw: expected string, got &value.valueUnstructured{Value:${secret('unstructured')}}`,
  dumped: `failed to decode Kubernetes apiVersion, kind and name from: {"stringData":{"pw":"${secret('dump')}"}}`,
  fetched: `failed to download https://deploy:${secret('url-in-message')}@files.example.com/base.yaml`,
};
const HELM_ERROR = `cannot patch "db" with kind Secret: Secret "db" is invalid: data[pw]: Invalid value: "${secret('helm-error')}": must be base64`;

let lab: Lab;
let server: Awaited<ReturnType<typeof spawnHeadway>>;
let oncall: ReturnType<typeof server.as>;
const found = (text: string) => [...new Set([...(text.match(MARK) ?? []), ...encodedIn(text)])];
const encodedIn = (text: string) =>
  [btoa(secret('secret-data')), lab.plane.cluster('folly').token].filter((each) => text.includes(each));

/** As `kubectl apply` leaves it, with the whole manifest in an annotation. */
const lastApplied = (object: KubeObject, metadata: object = {}): KubeObject => ({
  ...object,
  metadata: {
    ...object.metadata,
    ...metadata,
    annotations: { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(object) },
  },
});

async function plantInCluster() {
  const folly = lab.cluster('folly');
  for (const [name, message] of Object.entries(FAILURES)) {
    lab.world.fail(`Kustomization/flux-system/${name}`, { reason: 'ReconciliationFailed', message });
  }
  lab.world.fail('HelmRelease/apps/db', { reason: 'InstallFailed', message: HELM_ERROR });
  const data = { data: { pw: btoa(secret('secret-data')) }, stringData: { key: secret('secret-annotation') } };
  const labels = { 'kustomize.toolkit.fluxcd.io/name': 'apps', 'kustomize.toolkit.fluxcd.io/namespace': 'flux-system' };
  const held = lastApplied(manifest('v1', 'Secret', 'apps/held', data), { finalizers: ['example.com/hold'] });
  await folly.apply([
    ...Object.keys(FAILURES).map((name) => kustomization(name)),
    lastApplied(kustomization('substituted', { postBuild: { substitute: { DSN: secret('substitute') } } })),
    lastApplied(helmRelease('apps/cache', { values: { auth: { phrase: secret('values') } } })),
    helmRelease('apps/db'),
    gitRepository('private', { url: `https://deploy:${secret('git-url')}@git.example.com/private` }),
    helmRepository('signed', { url: `https://charts.example.com/signed?token=${secret('url-query')}` }),
    lastApplied(manifest('v1', 'Secret', 'apps/left', data), { labels }),
    held,
  ]);
  await folly.delete(held);
  const { metadata, apiVersion, kind } = await folly.settled('HelmRelease/apps/db');
  const now = new Date().toISOString();
  await folly.apply(
    manifest('v1', 'Event', 'apps/db.helm-logs', {
      involvedObject: { apiVersion, kind, namespace: 'apps', name: 'db', uid: metadata.uid },
      ...{ type: 'Warning', reason: 'HelmLogs', firstTimestamp: now, lastTimestamp: now, count: 1 },
      message: `Helm install failed for release apps/db\n\nLast Helm logs:\n\n${now}: rendering ${secret('helm-logs')}`,
    }),
  );
  await lab.quiet();
}

function plantInKubeconfig() {
  const { cluster, user: admin } = contextFor(lab.plane.cluster('folly'));
  const plugin = (name: string, script: string) => {
    writeFileSync(join(lab.dir, name), script);
    const env = [{ name: 'CLIENT_SECRET', value: secret('plugin-env') }];
    const args = [join(lab.dir, name), `--client-secret=${secret('plugin-argument')}`];
    return { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: process.execPath, args, env } };
  };
  const credential = (token: unknown) =>
    JSON.stringify({ apiVersion: 'client.authentication.k8s.io/v1', kind: 'ExecCredential', status: { token } });
  const print = (text: string) => `console.log(${JSON.stringify(text)});`;
  const withPassword = cluster.server?.replace('//', `//me:${secret('server-url')}@`);
  return writeKubeconfig(join(lab.dir, 'planted.kubeconfig'), {
    folly: { cluster, user: plugin('good.cjs', print(credential(admin.token))) },
    'bad-token': { cluster: { ...cluster, server: withPassword }, user: { token: secret('token') } },
    'bad-password': { cluster, user: { username: 'me', password: secret('password') } },
    'refused-plugin': { cluster, user: plugin('refused.cjs', print(credential(secret('plugin-token')))) },
    'garbled-plugin': { cluster, user: plugin('garbled.cjs', print(credential(secret('plugin-stdout')).slice(0, -2))) },
    'failing-plugin': {
      cluster,
      user: plugin(
        'failing.cjs',
        `console.error('refresh failed, token=${secret('plugin-stderr')}'); process.exit(1);`,
      ),
    },
  });
}

beforeAll(async () => {
  lab = await startLab({ clusters: ['folly'] });
  const flags = ['--auth', 'proxy', '--proxy-secret', PROXY_SECRET, '--operator', '*', '--log-level', 'debug'];
  const starting = spawnHeadway([
    '--kubeconfig',
    plantInKubeconfig(),
    ...flags,
    '--sweep-interval',
    '1s',
    '--stuck-after',
    '1s',
  ]);
  [server] = await Promise.all([starting, plantInCluster()]);
  oncall = server.as({ ...user('oncall@example.com'), 'x-headway-proxy-secret': PROXY_SECRET });

  // Headway has met every one of them, and has stored what it stores.
  await oncall.waitFor(
    'clusters',
    ({ items }) => items.filter(({ problem }: { problem: unknown }) => problem).length === 5,
  );
  await oncall.waitFor('history?status=failed&cluster=folly', ({ total }) => total >= 5);
  await oncall.waitFor('history?type=warning&name=db', (answer) => JSON.stringify(answer).includes('HelmLogs'));
  await oncall.waitFor('terminating', ({ items }) => items[0]?.stuck);
  await oncall.waitFor('leftovers', ({ items }) => items.some(({ name }: Ref) => name === 'left'));
  const target = { cluster: 'folly', kind: 'Kustomization', namespace: 'flux-system', name: 'invalid' };
  const { body } = await oncall.post('actions', { action: 'reconcile', target });
  await oncall.waitFor(`actions/${body.id}`, ({ state }) => state === 'failed');
});

afterAll(async () => {
  await server?.stop();
  await lab?.stop();
});

test('the secrets are in the cluster, where this search finds them', async () => {
  const kinds = 'kustomizations,helmreleases,gitrepositories,helmrepositories,secrets,events';
  const { stdout } = await lab.cluster('folly').kubectl('get', kinds, '--all-namespaces', '--output=json');
  expect(found(stdout)).toHaveLength(12);
});

test('none is in an answer of the API, or in the metrics', async () => {
  const table = await serveInProcess({ kubeconfig: [lab.kubeconfig] });
  await table.stop();
  const reads = table.routes.filter(({ method, path }) => method === 'GET' && !path.endsWith('stream'));
  const objects: Ref[] = (await oncall.get('resources?cluster=folly')).items;
  const ids = [...(await oncall.get('incidents')).items, ...(await oncall.get('actions')).items];
  const urls = reads.flatMap(({ path }) =>
    [...objects, ...ids].map((item) => path.replace(/\{(\w+)\}/g, (_, name) => item[name] ?? 'x')),
  );
  expect.soft(urls).toContain('/metrics');
  for (const url of [...new Set(urls), 'history?type=change,action,warning,outage,deletion,incident&limit=1000']) {
    if (/\/x\/x|\/s\/x/.test(url)) continue;
    const response = await oncall.request(url);
    expect.soft(response.status, url).toBeLessThan(500);
    expect.soft(found(await response.text()), url).toEqual([]);
  }
});

test('none is on a status link, even with raw messages', async () => {
  for (const mode of ['live', 'frozen']) {
    const { url } = (await oncall.post('shares', { scope: {}, mode, messages: true })).body;
    const page = await (await server.request(`${url}/status.json`)).text();
    expect(page).toContain('must be base64');
    expect(found(page)).toEqual([]);
  }
});

test('none is in the data folder or the log', async () => {
  await server.stop();
  const files = readdirSync(server.dataDir, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  const stored = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join();
  expect(stored).toContain('must be base64');
  expect(found(stored)).toEqual([]);
  expect(server.output.stdout).toContain('bad-token');
  expect(found(server.output.stdout + server.output.stderr)).toEqual([]);
});
