import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { kustomization, namespace } from '../../lib/demo/world/manifests';
import { claim, object } from '../flux/support/manifests';
import { freePort } from '../lab/daemon';
import { startFaultProxy } from '../lab/fault-proxy';
import { type Lab, startLab } from '../lab/lab';
import { scratchDir } from '../support/headway';
import { grant } from '../support/kube-objects';
import { type ContextSpec, contextFor, writeKubeconfig } from '../support/kubeconfig';
import { user } from '../support/signed-in';
import { expectWellMade, open } from './support/checks';
import { expect, test } from './support/test';
import { type Situation, walkLinks, walkPages, walkRoutes } from './support/walk';

const APPS = { cluster: 'offsite', kind: 'Kustomization', namespace: 'flux-system', name: 'apps' };
const SHOP = { cluster: 'folly', kind: 'Kustomization', namespace: 'shop', name: 'shop' };
const RBAC = ['--auth', 'proxy', '--trusted-proxy', '127.0.0.1'];
const FLUX_GROUPS = ['source', 'source.extensions', 'kustomize', 'helm', 'image', 'notification']
  .map((name) => `${name}${name.includes('.') ? '' : '.toolkit'}.fluxcd.io`)
  .concat('fluxcd.controlplane.io');

let lab: Lab;
let sha: string;

test.beforeAll(async () => {
  test.setTimeout(180_000);
  lab = await startLab();
  const folly = lab.cluster('folly');
  const inShop = { namespace: 'shop' };
  lab.world.build('Kustomization/shop/shop', [claim('data', inShop), object('Secret', 'key', {}, inShop)]);
  const sourceRef = { kind: 'GitRepository', name: 'infra', namespace: 'flux-system' };
  await folly.apply([namespace('shop'), kustomization('shop/shop', { sourceRef })]);
  sha = (await folly.ready('Kustomization/shop/shop')).status.lastAppliedRevision.slice(-40);
  const { request } = lab.plane.cluster('folly');
  await grant(request, { user: 'admin', verbs: ['*'] });
  await grant(request, { user: 'tenant', verbs: ['list'], apiGroups: FLUX_GROUPS, namespace: 'shop' });
  await grant(request, { user: 'flux-viewer', verbs: ['list'], apiGroups: FLUX_GROUPS });
});
test.afterAll(() => lab?.stop());
test.beforeEach(({ allowConsole }) => allowConsole(/status of (403|409|502|503)/));

function kubeconfigWith(offsite?: (own: ContextSpec) => ContextSpec) {
  const [folly, own] = lab.plane.clusters.map(contextFor);
  return [
    '--kubeconfig',
    writeKubeconfig(join(scratchDir(), 'config'), { folly, ...(offsite && { offsite: offsite(own) }) }),
  ];
}

const behind = (server: string) => (own: ContextSpec) => ({ ...own, cluster: { ...own.cluster, server } });

async function walk(page: Page, situation: Situation) {
  await walkRoutes(situation, sha);
  await walkPages(page, situation, sha);
  if (!situation.beyondFluxOnly) await walkLinks(situation, sha);
}

test('a cluster that is lost, also across a restart, until it is back', async ({ page, serve }) => {
  const proxy = await startFaultProxy(lab.plane.cluster('offsite'), lab.plane.authority);
  const args = [...kubeconfigWith(behind(proxy.server)), '--data-dir', scratchDir()];
  const first = await serve(args);
  await first.waitFor('history?cluster=offsite', ({ total }) => total > 0);
  await open(page, `${first.url}/origin?name=podinfo&kind=Deployment&cluster=offsite`);
  await expect(page.getByText('Ready', { exact: true }).first()).toBeVisible();
  proxy.inject(() => ({ answer: { status: 503 } }));
  proxy.cut();
  await expect(page.getByText('offsite cannot be read, so it was not searched')).toBeVisible();
  await expect(page.getByText('Ready', { exact: true })).toHaveCount(0);
  await page.goto('about:blank');
  await first.stop();

  const api = await serve(args);
  const omission = { cluster: 'offsite', code: 'unreachable' };
  await walk(page, {
    api,
    omission,
    object: APPS,
    words: /cannot be reached|[Ll]ast known|Was ready|Unreachable|Unknown/,
  });
  await open(page, `${api.url}/resources/folly/Kustomization/flux-system/apps`);
  await expect(page.getByRole('region', { name: 'On other clusters' })).toContainText('Was ready');
  await open(page, `${api.url}/?wall=true`);
  await expect(page.getByRole('listitem').filter({ hasText: /^offsiteUnreachable/ })).toContainText('Last heard');

  await open(page, `${api.url}/resources/offsite/Kustomization/flux-system/apps?tab=inventory`);
  await expect(page.getByText('The inventory is not known just now')).toBeVisible();
  proxy.heal();
  await expect(page.getByRole('region', { name: 'Inventory' })).toContainText('podinfo', { timeout: 90_000 });
  await page.close();
  await proxy.stop();
});

test('a cluster that was never reached, with RBAC sign-in', async ({ page, serve }) => {
  const dead = behind(`https://127.0.0.1:${await freePort()}`);
  const server = await serve([...kubeconfigWith(dead), ...RBAC]);
  const api = server.as(user('admin'));
  await api.waitFor('clusters', ({ items }) => items[0]?.synced && items[1]?.state === 'unreachable');
  await page.setExtraHTTPHeaders(user('admin'));
  await walk(page, {
    api,
    omission: { cluster: 'offsite', code: 'rights-unknown' },
    object: APPS,
    words: /offsite cannot be reached|Unreachable/,
  });
  expect((await api.get('me')).administers).toBe(true);

  const stranger = server.as(user('stranger'));
  expect((await stranger.get('verdict')).sentence).toBe('offsite cannot be reached.');
  for (const path of ['clusters', 'overview', 'history?type=outage', 'terminating', '/metrics'])
    expect(await (await stranger.request(path)).text(), path).not.toMatch(/folly|https:\/\/127|headway-test/);
  const alone = await serve([...kubeconfigWith(dead), ...RBAC, '--context', 'offsite']);
  await open(page, alone.url);
  await expect(page.locator('main')).toContainText('offsite is not answering');
  await expect(page.locator('main')).not.toContainText('RoleBinding');
});

test("a tenant, and a viewer of Flux's kinds only", async ({ page, serve }) => {
  const server = await serve([...kubeconfigWith(), ...RBAC]);
  await server
    .as(user('admin'))
    .waitFor('terminating', ({ covers }) => covers.omissions.length === 0 && covers.clusters.length === 1);
  const seeingPart = {
    omission: { cluster: 'folly', code: 'hidden' },
    object: SHOP,
    words: /part of folly|you may (not )?see/,
  };
  await page.setExtraHTTPHeaders(user('flux-viewer'));
  await walk(page, { ...seeingPart, api: server.as(user('flux-viewer')), beyondFluxOnly: true });
  await page.setExtraHTTPHeaders(user('tenant'));
  const api = server.as(user('tenant'));
  await walk(page, { ...seeingPart, api });

  await open(page, `${server.url}/terminating/removal?target=folly/Kustomization/shop/shop`);
  await expect(page.getByText('This would delete at least 2 objects')).toContainText('2 objects may hold data');
  await expectWellMade(page);
  const { url, title } = (await api.post('shares', { scope: { cluster: 'folly' }, mode: 'live' })).body;
  expect(title).toBe('Part of folly (shop)');
  await grant(lab.plane.cluster('folly').request, { user: 'tenant', verbs: ['*'] });
  await api.waitFor('resources', ({ total }) => total > 1);
  expect(await api.get(`${new URL(url).pathname}/status.json`)).toMatchObject({ title, total: 1 });
});

test("a cluster of which Headway's own credentials may read nothing", async ({ page, serve }) => {
  const api = await serve(
    kubeconfigWith((own) => ({ ...own, namespace: 'apps', user: { ...own.user, as: 'nobody' } })),
  );
  await walk(page, {
    api,
    omission: { cluster: 'offsite', code: 'forbidden' },
    object: APPS,
    words: /may not list|[Ff]orbidden|Unknown/,
  });
  await open(page, api.url);
  await expect(page.getByRole('listitem').filter({ hasText: 'No data' })).toContainText('offsite');
  await page.getByRole('button', { name: 'How to fix' }).click();
  await expect(page.getByRole('region', { name: 'Not read in full' })).toContainText('Grant get, list and watch');
  await expectWellMade(page);
});

test('side by side, with many clusters, shows the one that fails', async ({ page, serve }) => {
  const contexts = Object.fromEntries(
    ['a', 'b', 'c', 'd', 'e', 'f', 'last'].map((name) => [
      name,
      contextFor(lab.plane.cluster(name === 'last' ? 'offsite' : 'folly')),
    ]),
  );
  await lab.cluster('offsite').break('Kustomization/apps', { reason: 'BuildFailed', message: 'broken' });
  const { url } = await serve(['--kubeconfig', writeKubeconfig(join(scratchDir(), 'config'), contexts)]);
  await open(page, `${url}/resources?view=clusters&status=failed`);
  await expect(page.getByRole('columnheader')).toHaveText(['Name', 'a', 'b', 'c', 'd', 'e', 'last']);
  await expect(page.getByRole('row', { name: /^apps/ })).toContainText('Failed');
});
