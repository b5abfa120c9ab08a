import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

export const CLIENT = { id: 'headway', secret: 'the-secret-of-the-client' };

const LOGIN_FORM =
  '<!doctype html><link rel="icon" href="data:,"><form method="post"><input name="email" aria-label="Email"><button>Continue</button></form>';

/** A real OpenID provider on loopback that insists on PKCE. `accounts` gives each address its groups. */
export async function startIdentityProvider(redirectUri: string, accounts: Record<string, string[]>) {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: CLIENT.id,
        client_secret: CLIENT.secret,
        redirect_uris: [redirectUri],
        grant_types: ['authorization_code', 'refresh_token'],
      },
    ],
    rotateRefreshToken: true,
    pkce: { required: () => true },
    claims: { email: ['email', 'email_verified'], profile: ['groups'] },
    cookies: { keys: ['a-key-for-the-test'] },
    jwks: { keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })] },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, RefreshToken: 600, Session: 600 },
    // The built-in pages load a font from the internet.
    features: { devInteractions: { enabled: false } },
    findAccount: (_, email) => ({
      accountId: email,
      claims: () => ({ sub: email, email, email_verified: true, groups: accounts[email] }),
    }),
  });

  const answer = provider.callback();
  server.on('request', async (request, response) => {
    if (!request.url?.startsWith('/interaction/')) return answer(request, response);
    if (request.method === 'GET') return response.writeHead(200, { 'content-type': 'text/html' }).end(LOGIN_FORM);
    const accountId = new URLSearchParams(await text(request)).get('email') ?? '';
    if (!accounts[accountId]) return provider.interactionFinished(request, response, { error: 'access_denied' });
    const grant = new provider.Grant({ accountId, clientId: CLIENT.id });
    grant.addOIDCScope('openid email profile');
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });
  return {
    issuer,
    /** As a sign-in with `offline_access` leaves in a kubeconfig. Each is good for one use. */
    async refreshTokenOf(accountId: string) {
      const grant = new provider.Grant({ accountId, clientId: CLIENT.id });
      const scope = 'openid offline_access';
      grant.addOIDCScope(scope);
      const [client, grantId] = [await provider.Client.find(CLIENT.id), await grant.save()];
      if (!client) throw new Error('The provider has lost its client.');
      return new provider.RefreshToken({ client, accountId, grantId, scope, gty: 'authorization_code' }).save();
    },
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
