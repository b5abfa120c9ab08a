import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { type Demo, startDemo } from '../../lib/demo/demo';
import { DAY, HOUR } from '../../lib/formats/time';
import { createCredentials } from '../../lib/kube/credentials';
import { readKubeconfigs } from '../../lib/kube/kubeconfig';
import { CLIENT, startIdentityProvider } from '../lab/identity-provider';
import { runHeadway, scratchDir, serveInProcess } from '../support/headway';

let demo: Demo;
beforeAll(async () => {
  demo = await startDemo({ dir: scratchDir(), scenario: 'calm' });
});
afterAll(() => demo.stop());

function tokenOf(issuedAgo: number, left: number) {
  const claims = {
    sub: 'oncall',
    iat: Math.floor((Date.now() - issuedAgo) / 1000),
    exp: Math.floor((Date.now() + left) / 1000),
  };
  return `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.unsigned`;
}

function kubeconfigWith(user: object) {
  const file = join(scratchDir(), 'config');
  writeFileSync(
    file,
    `# Mine\n${stringify({ ...parse(readFileSync(demo.kubeconfig, 'utf8')), users: [{ name: 'demo', user }] })}`,
  );
  return file;
}

test('a token that nothing renews is warned of before it ends, until its file is replaced', async () => {
  const tokenFile = join(scratchDir(), 'token');
  writeFileSync(tokenFile, tokenOf(27 * DAY, 3 * DAY));
  const kubeconfig = kubeconfigWith({ tokenFile });
  const headway = await serveInProcess({ kubeconfig: [kubeconfig], context: ['offsite'] });
  onTestFinished(headway.stop);
  const [cluster] = (await headway.synced()).items;
  expect(cluster.warnings).toMatchObject([{ code: 'credentials-expiring' }]);
  expect(Date.parse(cluster.credentialsExpireAt) - Date.now()).toBeGreaterThan(2.9 * DAY);
  const metrics = await (await headway.request('/metrics')).text();
  expect(metrics).toContain('headway_cluster_credentials_expiring{cluster="offsite"} 1');
  expect(metrics).toContain(
    `_expiry_timestamp_seconds{cluster="offsite"} ${Date.parse(cluster.credentialsExpireAt) / 1000}`,
  );
  const doctor = await runHeadway(['doctor', '--json', '--kubeconfig', kubeconfig, '--data-dir', scratchDir()]);
  expect(doctor.stdout).toContain('credentials-expiring');

  // As the kubelet leaves one just before it renews it.
  writeFileSync(tokenFile, tokenOf(0.79 * HOUR, 0.21 * HOUR));
  await headway.waitFor('clusters', ({ items }) => items[0].warnings.length === 0);
});

test("an oidc auth-provider's token is refreshed once for all contexts, and kubectl can go on with the file", async () => {
  const provider = await startIdentityProvider('http://127.0.0.1/unused', { oncall: [] });
  onTestFinished(provider.stop);
  const config = {
    'idp-issuer-url': provider.issuer,
    'client-id': CLIENT.id,
    'client-secret': CLIENT.secret,
    'id-token': tokenOf(2 * HOUR, -HOUR),
    'refresh-token': await provider.refreshTokenOf('oncall'),
  };
  const file = kubeconfigWith({ 'auth-provider': { name: 'oidc', config } });
  const stored = () => parse(readFileSync(file, 'utf8')).users[0].user['auth-provider'].config;
  const all = readKubeconfigs([file]).map((context) =>
    createCredentials(context, { refreshMs: 0 }, new AbortController().signal),
  );
  const current = async () => new Set(await Promise.all(all.map(async (each) => (await each.current()).authorization)));

  writeFileSync(`${file}.lock`, '');
  await current();
  expect(stored()).toEqual(config);
  rmSync(`${file}.lock`);
  expect(await current()).toEqual(new Set([`Bearer ${stored()['id-token']}`]));
  const first = stored();
  expect([first['id-token'] === config['id-token'], first['refresh-token'] === config['refresh-token']]).toEqual([
    false,
    false,
  ]);
  expect(readFileSync(file, 'utf8')).toMatch(/^# Mine\n/);

  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 595_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect(await current()).toEqual(new Set([`Bearer ${stored()['id-token']}`]));
  expect(stored()['refresh-token']).not.toBe(first['refresh-token']);

  const refused = kubeconfigWith({
    'auth-provider': { name: 'oidc', config: { ...config, 'refresh-token': 'revoked' } },
  });
  const headway = await serveInProcess({ kubeconfig: [refused] });
  onTestFinished(headway.stop);
  expect((await headway.synced()).items[0].problem.summary).toContain(
    'could not be refreshed: the provider answered invalid_grant',
  );
});
