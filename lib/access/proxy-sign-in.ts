import { HttpError } from '../http/errors';
import type { Incoming } from '../http/messages';
import { identityOf } from './caller';
import { inRanges } from './ip-addresses';
import { sameSecret } from './random-secrets';
import type { SignIn } from './sign-in';

export interface ProxyOptions {
  trustedProxy: readonly string[];
  proxySecret: string | undefined;
  proxySecretHeader: string;
  /** Null for a header that the proxy does not set, and that a client could therefore forge. */
  proxyEmailHeader: string | null;
  proxyUserHeader: string | null;
  proxyGroupsHeader: string | null;
  proxySignOutUrl: string | undefined;
}

/** Node reads headers as Latin-1, while proxies send UTF-8. */
const headerOf = ({ headers }: Incoming, name: string | null): string =>
  Buffer.from(String((name && headers[name]) ?? ''), 'latin1')
    .toString()
    .trim();

export function proxySignIn(options: ProxyOptions): SignIn {
  const { proxySecret, proxySecretHeader, proxyEmailHeader, proxyUserHeader, proxyGroupsHeader } = options;
  const userHeaders = [proxyEmailHeader, proxyUserHeader].filter((name) => name !== null);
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
        throw new HttpError(401, 'no-identity', `The sign-in proxy named no user in ${userHeaders.join(' or ')}.`);
      }
      // Node joins repeated headers so: the proxy added its header to the client's instead of replacing it.
      if (/,( |$)/.test(user)) throw new HttpError(401, 'bad-identity', 'The request names more than one user.');
      return identityOf(user, headerOf(request, proxyGroupsHeader).split(','));
    },
    ...(url !== undefined && { signOut: async () => ({ url, headers: {} }) }),
  };
}
