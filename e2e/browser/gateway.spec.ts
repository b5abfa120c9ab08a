/** Sign-in through a real nginx and oauth2-proxy, which sets a user and an email address and no groups. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tool } from '../lab/binaries';
import { freePort, startDaemon } from '../lab/daemon';
import { CLIENT, startIdentityProvider } from '../lab/identity-provider';
import { scratchDir } from '../support/headway';
import { expect, test } from './support/test';

const nginxConfig = (dir: string, port: number, proxy: string, headway: string) => `
${process.getuid?.() === 0 ? 'user root;' : ''} daemon off; master_process off; pid ${dir}/nginx.pid; error_log stderr; events {}
http {
  access_log off;
  ${['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${dir}/${name};`).join(' ')}
  proxy_http_version 1.1; proxy_buffer_size 16k; proxy_buffers 8 16k;
  server {
    listen 127.0.0.1:${port};
    proxy_set_header Host $http_host;
    location /oauth2/ { proxy_pass ${proxy}; }
    location = /oauth2/auth {
      proxy_pass ${proxy}; proxy_pass_request_body off; proxy_set_header Content-Length "";
    }
    location ~ ^/(s|_next/static)/ { proxy_pass ${headway}; }
    location @sign_in { return 302 /oauth2/start?rd=$request_uri; }
    location / {
      auth_request /oauth2/auth;
      error_page 401 = @sign_in;
      auth_request_set $user $upstream_http_x_auth_request_user;
      auth_request_set $email $upstream_http_x_auth_request_email;
      proxy_set_header Host $http_host;
      proxy_set_header X-Auth-Request-User $user;
      proxy_set_header X-Auth-Request-Email $email;
      proxy_pass ${headway};
    }
  }
}`;

test('behind nginx and oauth2-proxy, a user signs in, follows changes, cannot claim a group, and shares a link', async ({
  page,
  context,
  request,
  demo,
}) => {
  const [dir, port, proxyPort] = [scratchDir(), await freePort(), await freePort()];
  const [site, proxyUrl] = [`http://127.0.0.1:${port}`, `http://127.0.0.1:${proxyPort}`];
  const provider = await startIdentityProvider(`${site}/oauth2/callback`, { 'dev@example.com': [] });
  const headway = await demo(
    'calm',
    ...['--auth', 'proxy', '--trusted-proxy', '127.0.0.1/32', '--public-url', site],
    ...['--viewer', '*@example.com', '--operator', 'oncall@example.com'],
  );
  const settings = {
    provider: 'oidc',
    'oidc-issuer-url': provider.issuer,
    'client-id': CLIENT.id,
    'client-secret': CLIENT.secret,
    'code-challenge-method': 'S256',
    'redirect-url': `${site}/oauth2/callback`,
    'http-address': `127.0.0.1:${proxyPort}`,
    'cookie-secret': 'thirty-two-characters-for-a-test',
    'cookie-secure': false,
    'email-domain': '*',
    'set-xauthrequest': true,
    upstream: 'static://200',
  };
  const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  const proxy = startDaemon(await tool('oauth2-proxy'), flags, join(dir, 'oauth2-proxy.log'), {});
  writeFileSync(join(dir, 'nginx.conf'), nginxConfig(dir, port, proxyUrl, headway.url));
  const nginx = startDaemon(
    await tool('nginx'),
    ['-e', 'stderr', '-p', dir, '-c', 'nginx.conf'],
    join(dir, 'nginx.log'),
  );
  try {
    await proxy.waitUntil(async () => (await fetch(`${proxyUrl}/ping`)).ok);
    await nginx.waitUntil(async () => (await fetch(site, { redirect: 'manual' })).status === 302);
    await page.goto(`${site}/resources?cluster=folly`);
    await page.getByLabel('Email').fill('dev@example.com');
    await page.getByRole('button', { name: 'Continue' }).click();
    await expect(page).toHaveURL(`${site}/resources?cluster=folly`);
    await expect(page.locator('[data-connection=live]')).toBeAttached();

    const headers = { 'x-auth-request-email': 'oncall@example.com', 'x-auth-request-groups': 'sre' };
    const me = await context.request.get(`${site}/api/v1/me`, { headers });
    expect(await me.json()).toMatchObject({ user: 'dev@example.com', groups: [], role: 'viewer' });

    const made = await context.request.post(`${site}/api/v1/shares`, { data: { scope: {}, mode: 'live' } });
    const anonymous = (url: string) => request.get(url, { headers, maxRedirects: 0 });
    expect((await anonymous((await made.json()).url)).status()).toBe(200);
    expect((await anonymous(`${site}/api/v1/me`)).status()).toBe(302);
  } finally {
    await page.close();
    await Promise.all([nginx.kill(), proxy.kill()]);
    provider.stop();
  }
});
