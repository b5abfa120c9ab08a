import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { SharedStatus } from '../../lib/api/share';
import { DAY } from '../../lib/formats/time';
import { type Lab, startLab } from '../lab/lab';
import { until } from '../lab/until';
import { scratchDir, serveInProcess } from '../support/headway';
import { BEHIND_PROXY, user } from '../support/signed-in';

const MONITORING = { cluster: 'folly', kind: 'Kustomization', namespace: 'flux-system', name: 'monitoring' };
const FAILURE = {
  reason: 'ReconciliationFailed',
  message:
    'ScrapeConfig/observed/nodes dry-run failed: no matches for kind "ScrapeConfig" in version "scrape.example.com/v1", at https://10.9.8.7:6443',
};

let lab: Lab;
let server: Awaited<ReturnType<typeof serveInProcess>>;
const dataDir = scratchDir();
const start = () =>
  serveInProcess({
    kubeconfig: [lab.kubeconfig],
    dataDir,
    ...BEHIND_PROXY,
    operator: ['oncall@example.com'],
    viewer: ['*'],
  });
const oncall = () => server.as(user('oncall@example.com'));

async function share(scope: object, more: object = {}, maker = oncall()) {
  const { status, body } = await maker.post('shares', { scope, mode: 'live', ...more });
  expect(status, body.detail).toBe(201);
  const path = new URL(body.url).pathname;
  const json = `${path}/status.json`;
  return { ...body, path, json, read: async () => SharedStatus.parse(await server.get(json)) };
}

beforeAll(async () => {
  lab = await startLab();
  server = await start();
  await oncall().synced();
  await lab.cluster('folly').break('Kustomization/monitoring', FAILURE);
  await lab.cluster('folly').reconcile('Kustomization/apps');
  await oncall().waitFor('incidents', ({ items }) => items[0]?.affectedCount === 1);
  await oncall().waitFor('history?name=monitoring&status=failed', ({ total }) => total > 0);
});

afterAll(async () => {
  await server?.stop();
  await lab?.stop();
});

test("an object's link shows its status, cause, revision, timeline and data age, and nothing else", async () => {
  const link = await share(MONITORING, { note: 'For the status call' });
  expect(Date.parse(link.expiresAt) - Date.parse(link.createdAt)).toBeCloseTo(7 * DAY, -4);
  const status = await link.read();
  expect(status).toMatchObject({
    note: 'For the status call',
    verdict: { level: 'failing', sentence: 'monitoring is failing on folly.' },
    clusters: [{ name: 'folly', lastSeenAt: expect.any(String) }],
    incidents: [{ cause: 'A CustomResourceDefinition is missing', affectedCount: 0, message: null }],
    objects: [{ ...MONITORING, status: 'failed', revision: expect.stringContaining('main@sha1:') }],
    total: 1,
  });
  expect(status.timeline?.[0]).toMatchObject({ ...MONITORING, status: 'failed' });
  const sent = await (await server.request(link.json)).text();
  expect(sent).not.toMatch(/offsite|apps|config"|infra|prometheus|ScrapeConfig|127\.0\.0\.1|oncall|kubectl/);
});

test('a blocked object gives its cause in words, without naming what lies outside', async () => {
  const status = await (await share({ ...MONITORING, name: 'apps' })).read();
  expect(status.incidents).toMatchObject([{ cause: 'Waiting for a dependency that fails' }]);
  expect(JSON.stringify(status)).not.toContain('monitoring');
});

test('raw messages appear when chosen, and addresses not even then', async () => {
  const { incidents } = await (await share(MONITORING, { messages: true })).read();
  expect(incidents[0].message).toMatch(/no matches for kind "ScrapeConfig".*, at \[address\]$/);
});

test('each leading part of a Ref covers just that', async () => {
  const covered = async (scope: object) => {
    const { clusters, total, verdict } = await (await share(scope)).read();
    return [clusters.map(({ name }) => name).join(), total, verdict.level];
  };
  const { total } = await oncall().get('resources');
  expect(await covered({})).toEqual(['folly,offsite', total, 'failing']);
  expect(await covered({ cluster: 'offsite' })).toEqual(['offsite', total / 2, 'ok']);
  // The releases are ready, and what delivers them is not.
  expect(await covered({ cluster: 'folly', kind: 'HelmRelease' })).toEqual(['folly', 2, 'attention']);
  expect(await covered({ cluster: 'offsite', kind: 'HelmRelease', namespace: 'apps' })).toEqual(['offsite', 1, 'ok']);
  expect((await oncall().post('shares', { scope: { kind: 'HelmRelease' }, mode: 'live' })).status).toBe(400);
  expect((await oncall().post('shares', { scope: { cluster: 'nowhere' }, mode: 'live' })).status).toBe(404);
});

test('the preview is the page, and stores nothing', async () => {
  const before = (await oncall().get('shares')).total;
  const { body } = await oncall().post('shares/preview', { scope: MONITORING, mode: 'live' });
  expect((await oncall().get('shares')).total).toBe(before);
  const { title, verdict, incidents, objects } = await (await share(MONITORING)).read();
  expect(body).toMatchObject({ title, verdict, incidents, objects });
});

test('the badge and the JSON are not indexed, cached or passed on', async () => {
  const { path, json } = await share(MONITORING);
  const badge = await server.request(`${path}/badge.svg`);
  expect([badge.headers.get('content-type'), await badge.text()]).toEqual([
    'image/svg+xml',
    expect.stringContaining('failing'),
  ]);
  for (const { headers } of [badge, await server.request(json), await server.request(path)]) {
    expect(Object.fromEntries(headers)).toMatchObject({
      'referrer-policy': 'no-referrer',
      'x-robots-tag': expect.stringContaining('noindex'),
      'cache-control': 'no-store',
    });
  }
});

test('a link expires, and its maker or an operator revokes it, on the record', async () => {
  const brief = await share({}, { expiresIn: 1 });
  await until(async () => (await server.request(brief.json)).status === 404, 'the link to expire');

  const [dev, other] = [server.as(user('dev@example.com')), server.as(user('other@example.com'))];
  const { id, path, json } = await share(MONITORING, { mode: 'frozen', note: 'for the vendor' }, dev);
  expect((await dev.get('shares')).items).toMatchObject([{ id, owner: 'dev@example.com' }]);
  expect((await other.get('shares')).total).toBe(0);
  expect((await other.request(`shares/${id}`, { method: 'DELETE' })).status).toBe(404);
  expect((await server.request(json)).status).toBe(200);
  expect((await oncall().request(`shares/${id}`, { method: 'DELETE' })).status).toBe(204);
  for (const each of [path, json, `${path}/badge.svg`]) expect((await server.request(each)).status).toBe(404);
  expect((await oncall().get(`audit?q=${id}`)).items).toMatchObject([
    { who: 'oncall@example.com', what: 'share-revoked', outcome: 'succeeded', target: MONITORING },
    { who: 'other@example.com', what: 'share-revoked', outcome: 'refused' },
    { who: 'dev@example.com', what: 'share-created', outcome: 'succeeded', why: 'for the vendor' },
  ]);
});

test('once the incident is over, live links say so, and frozen ones outlast it and a restart', async () => {
  const scope = { incident: (await oncall().get('incidents')).items[0].id };
  const [live, frozen] = [await share(scope), await share(scope, { mode: 'frozen' })];
  const then = await frozen.read();
  expect(then.verdict.sentence).toBe('monitoring is failing on folly and holds up 1 other.');
  expect(then.objects.map(({ name }) => name)).toEqual(['monitoring', 'apps']);

  await lab.cluster('folly').mend('Kustomization/monitoring');
  await server.stop();
  const stored = readdirSync(dataDir).filter((file) => file.startsWith('headway.db'));
  const bytes = stored.map((file) => readFileSync(join(dataDir, file), 'latin1')).join();
  expect([bytes.includes(live.id), bytes.includes(live.path.slice(3))]).toEqual([true, false]);
  server = await start();

  const now = await server.waitFor(live.json, ({ verdict }) => verdict.level === 'ok');
  expect(now).toMatchObject({ verdict: { sentence: expect.stringMatching(/^This incident is over/) }, total: 2 });
  expect(await frozen.read()).toEqual(then);
});

test("a commit's link follows it across the clusters", async () => {
  const commit = lab.world.commit('Raise the replicas');
  await lab.cluster('offsite').reconcile('GitRepository/infra');
  await oncall().waitFor(`commits/${commit}`, ({ clusters }) => clusters[1].state === 'applied');
  const link = await share({ commit });
  const { verdict, clusters } = await link.read();
  expect(verdict.level).toBe('progressing');
  expect(clusters).toMatchObject([
    { name: 'folly', summary: 'Not fetched yet' },
    { name: 'offsite', summary: 'Applied', level: 'ok' },
  ]);
  await lab.cluster('folly').reconcile('GitRepository/infra');
  await server.waitFor(link.json, (status) => status.verdict.level === 'ok');
});

test('a cluster that dies is unknown on its links, never green', async () => {
  const link = await share({ ...MONITORING, cluster: 'offsite' });
  expect((await link.read()).verdict.level).toBe('ok');
  await lab.plane.cluster('offsite').kill();
  const status = await server.waitFor(link.json, ({ verdict }) => verdict.level === 'unknown', 60_000);
  expect(status.objects).toMatchObject([{ stale: true }]);
  expect(JSON.stringify(status)).not.toMatch(/127\.0\.0\.1|kubeconfig/);
});
