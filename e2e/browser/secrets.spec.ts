import { expect, test } from './support/test';

const APPS = { cluster: 'offsite', kind: 'Kustomization', namespace: 'flux-system', name: 'apps' };
const MESSAGE = [
  'failed to download https://deploy:planted-password@files.example.com/base.yaml?token=planted-query',
  'Secret "db" is invalid: data[pw]: Invalid value: "planted-value": must be base64',
  'failed to decode Kubernetes apiVersion, kind and name from: {"stringData":{"pw":"planted-dump"}}',
].join('\n');

test.afterEach(async ({ lab, onLab }) => {
  const offsite = lab.cluster('offsite');
  await offsite.patch('Kustomization/apps', { spec: { postBuild: null } });
  await offsite.mend('Kustomization/apps');
  await onLab.waitFor('verdict', ({ level }) => level === 'ok');
});

test("no planted secret or server address is in a shared page's HTML, even with raw messages", async ({
  page,
  lab,
  onLab,
}) => {
  const offsite = lab.cluster('offsite');
  await offsite.patch('Kustomization/apps', { spec: { postBuild: { substitute: { DSN: 'planted-substitute' } } } });
  const broken = await offsite.break('Kustomization/apps', { reason: 'ReconciliationFailed', message: MESSAGE });
  expect(new Set(JSON.stringify(broken).match(/planted-\w+/g)).size).toBe(5);
  await onLab.waitFor('resources/offsite/Kustomization/flux-system/apps', ({ status }) => status === 'failed');

  for (const [scope, mode] of [
    [{}, 'live'],
    [APPS, 'frozen'],
  ]) {
    const { id, url } = (await onLab.post('shares', { scope, mode, messages: true })).body;
    const sent = await (await page.goto(url))?.text();
    for (const html of [sent, await page.content()]) {
      expect(html).toContain('must be base64');
      expect(html).not.toMatch(/planted-|files\.example\.com/);
      expect(html).not.toContain(lab.plane.cluster('offsite').server);
    }
    await page.goto('about:blank');
    await onLab.request(`shares/${id}`, { method: 'DELETE' });
  }
});
