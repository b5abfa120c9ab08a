import { HttpError } from '../http/errors';
import type { Incoming } from '../http/messages';
import type { Accounts } from './accounts';
import { identityOf } from './caller';
import { inRanges } from './ip-addresses';
import { sameSecret } from './random-secrets';
import type { SignIn } from './sign-in';

export interface ProxyOptions {
  trustedProxy: readonly string[];
  proxySecret: string | undefined;
  proxySecretHeader: string;
  /** Null or undefined for a header that the proxy may not set, and that a client could therefore forge. */
  proxyEmailHeader: string | null | undefined;
  proxyUserHeader: string | null | undefined;
  proxyGroupsHeader: string | null | undefined;
  proxySignOutUrl: string | undefined;
}

/** Node reads headers as Latin-1, while proxies send UTF-8. */
const headerOf = ({ headers }: Incoming, name: string | null | undefined): string =>
  Buffer.from(String((name && headers[name]) ?? ''), 'latin1')
    .toString()
    .trim();

/** Those that the operator named, or else a single one: if the proxy did not set that, nobody could sign in. */
export function userHeadersOf(options: Pick<ProxyOptions, 'proxyEmailHeader' | 'proxyUserHeader'>): string[] {
  const { proxyEmailHeader: email, proxyUserHeader: user } = options;
  if (email || user) return [email, user].filter((name) => typeof name === 'string');
  if (email === undefined) return ['x-auth-request-email'];
  return user === undefined ? ['x-auth-request-user'] : [];
}

export function proxySignIn(options: ProxyOptions, accounts: Pick<Accounts, 'confirm'>): SignIn {
  const { proxySecret, proxySecretHeader, proxyGroupsHeader } = options;
  const userHeaders = userHeadersOf(options);
  const isTrustedPeer = inRanges(options.trustedProxy);
  const isProxy = (request: Incoming): boolean =>
    isTrustedPeer(request.peer) ||
    (proxySecret !== undefined && sameSecret(headerOf(request, proxySecretHeader), proxySecret));
  const url = options.proxySignOutUrl;

  return {
    headers: [...userHeaders, proxySecretHeader, ...(proxyGroupsHeader ? [proxyGroupsHeader] : [])],
    async identify(request) {
      if (!isProxy(request)) {
        const why = `This request came from ${request.peer}, which is not the sign-in proxy (--trusted-proxy, --proxy-secret).`;
        throw new HttpError(401, 'untrusted-proxy', why);
      }
      const user = userHeaders.map((name) => headerOf(request, name)).find((value) => value !== '');
      if (user === undefined) {
        const why = `The sign-in proxy named no user in ${userHeaders.join(' or ')} (--proxy-email-header, --proxy-user-header).`;
        throw new HttpError(401, 'no-identity', why);
      }
      // Node joins repeated headers so: the proxy added its header to the client's instead of replacing it.
      if (/,( |$)/.test(user)) throw new HttpError(401, 'bad-identity', 'The request names more than one user.');
      const identity = identityOf(user, headerOf(request, proxyGroupsHeader).split(','));
      await accounts.confirm(identity);
      return identity;
    },
    ...(url !== undefined && { signOut: async () => ({ url, headers: {} }) }),
  };
}
