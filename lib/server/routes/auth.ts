import { z } from 'zod';
import type { OidcSignIn } from '../../access/oidc-sign-in';
import type { SignIn } from '../../access/sign-in';
import type { Viewers } from '../../access/viewers';
import { Me, SignedOut, type SignInMode } from '../../api/access';
import { HttpError } from '../../http/errors';
import { jsonReply } from '../../http/messages';
import { publicRoute, type Route, route } from '../route';

interface Parts {
  auth: SignInMode;
  signIn: SignIn;
  viewers: Viewers;
  maxShareMs: number;
}

export function authRoutes({ auth, signIn, viewers, maxShareMs }: Parts): Route[] {
  return [
    route({
      method: 'GET',
      path: '/api/v1/me',
      summary: 'Who is signed in, and how their rights are decided',
      response: Me,
      async handle({ viewer: { caller } }) {
        const { role, noAccess, notices } = await viewers.standing(caller);
        return {
          auth,
          user: caller.identity?.user ?? null,
          groups: caller.identity?.groups ?? [],
          token: caller.token?.name ?? null,
          role,
          noAccess,
          notices,
          canSignOut: signIn.signOut !== undefined && caller.token === null,
          maxShareSeconds: maxShareMs / 1000,
        };
      },
    }),
    route({
      method: 'POST',
      path: '/api/v1/sign-out',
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

export function oidcRoutes(signIn: OidcSignIn): Route[] {
  const page = { method: 'GET', produces: 'text/html' } as const;
  return [
    publicRoute({
      ...page,
      path: '/auth/login',
      summary: 'Send the browser to the OpenID provider',
      status: 303,
      query: z.object({ next: z.string().optional().describe('The path to come back to.') }),
      handle: ({ request, query }) => signIn.login(request, query.next),
    }),
    publicRoute({
      ...page,
      path: '/auth/callback',
      summary: 'Where the OpenID provider sends the browser back',
      status: 303,
      handle: ({ request }) => signIn.callback(request),
    }),
    publicRoute({
      ...page,
      path: '/auth/signed-out',
      summary: 'The page after signing out',
      handle: () => signIn.signedOutPage(),
    }),
  ];
}
