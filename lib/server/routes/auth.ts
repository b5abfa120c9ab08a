import { z } from 'zod';
import type { OidcSignIn } from '../../access/oidc-sign-in';
import { Me, SignedOut } from '../../api/access';
import { HttpError } from '../../http/errors';
import { jsonReply } from '../../http/messages';
import { get, post, publicGet } from '../route';
import type { AccessServices } from './access-services';

export function authRoutes({ settings, signIn, viewers }: AccessServices) {
  return [
    get('/api/v1/me', {
      summary: 'Who is signed in, and how their rights are decided',
      response: Me,
      async handle({ viewer: { caller } }) {
        const { role, noAccess, notices } = await viewers.rights(caller);
        return {
          auth: settings.auth,
          user: caller.identity?.user ?? null,
          groups: caller.identity?.groups ?? [],
          token: caller.token?.name ?? null,
          role,
          noAccess,
          notices,
          administers: await viewers.administers(caller),
          canSignOut: signIn.signOut !== undefined && caller.token === null,
          maxShareSeconds: settings.maxShareLifetime / 1000,
        };
      },
    }),
    post('/api/v1/sign-out', {
      summary: "End this browser's session",
      body: z.object({}),
      response: SignedOut,
      async handle({ request }) {
        if (!signIn.signOut) throw new HttpError(400, 'no-session', 'Headway keeps no session that it could end.');
        const { url, headers } = await signIn.signOut(request);
        return jsonReply({ url }, 200, headers);
      },
    }),
  ];
}

export function oidcRoutes(signIn: OidcSignIn) {
  return [
    publicGet('/auth/login', {
      produces: 'text/html',
      summary: 'Send the browser to the OpenID provider',
      status: 303,
      query: z.object({ next: z.string().optional().describe('The path to come back to.') }),
      handle: ({ request, query }) => signIn.login(request, query.next),
    }),
    publicGet('/auth/callback', {
      produces: 'text/html',
      summary: 'Where the OpenID provider sends the browser back',
      status: 303,
      handle: ({ request }) => signIn.callback(request),
    }),
    publicGet('/auth/signed-out', {
      produces: 'text/html',
      summary: 'The page after signing out',
      handle: () => signIn.signedOutPage(),
    }),
  ];
}
