import { HttpError } from '../http/errors';
import { type Headers, type Incoming, Reply } from '../http/messages';
import { ANONYMOUS, type Caller } from './caller';
import type { Viewers } from './caller-to-viewer';
import type { FailedSignIns } from './failed-sign-ins';
import { isRead } from './host-origin-check';
import { noticePage } from './notice-page';
import { isExempt, isStatusLink, mayPassAsExempt } from './public-paths';
import { sameSecret } from './random-secrets';
import type { RateLimit } from './rate-limit';
import { pageHeaders, STATUS_LINK_HEADERS } from './security-headers';
import type { SignIn } from './sign-in';
import { TOKEN_PREFIX, type Tokens } from './tokens';
import { ALL_PERMISSIONS, refused, type Viewer } from './viewer';

interface GateOptions {
  hostOriginCheck(request: Incoming): void;
  signIn: SignIn;
  tokens: Pick<Tokens, 'callerOf'>;
  viewers: Viewers;
  /**
   * Counts unknown API tokens and status links by address. Only failures are ever refused: behind a gateway everyone
   * has one address, and a guesser must not lock out those who hold a good link.
   */
  unknownTokens: RateLimit;
  failedSignIns: FailedSignIns;
  isLink(token: string): Promise<boolean>;
  metricsToken: string | undefined;
  dev: boolean;
}

const METRICS_VIEWER: Viewer = {
  ...ALL_PERMISSIONS,
  name: 'metrics',
  caller: ANONYMOUS,
  impersonate: null,
  may: async () => refused('This token reads metrics only.'),
};

const bearerOf = ({ headers }: Incoming): string => /^bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';

/** The checks that a request passes before a route or page answers it. Each throws an HttpError to refuse. */
export class Gate {
  constructor(private readonly options: GateOptions) {}

  /** For what is refused whoever sends it: a foreign Host or Origin, an overlong URL. */
  admit(request: Incoming): void {
    this.options.hostOriginCheck(request);
    if (!mayPassAsExempt(request.url.pathname)) return;
    // The gateway checked nothing here, and a page hands its headers on to what it prefetches.
    for (const name of [...this.options.signIn.headers, 'authorization']) delete request.headers[name];
  }

  async viewer(request: Incoming): Promise<Viewer> {
    const { metricsToken, viewers } = this.options;
    const scrapes = metricsToken && request.url.pathname === '/metrics' && sameSecret(bearerOf(request), metricsToken);
    return scrapes ? METRICS_VIEWER : viewers.of(await this.callerOf(request));
  }

  /** For all that Next serves: a Reply to send instead, such as a redirect to sign-in, or the headers to add. */
  async page(request: Incoming): Promise<Reply | Headers> {
    const { dev, signIn } = this.options;
    const { pathname, search } = request.url;
    if (!isRead(request) && !dev) throw new HttpError(405, 'method-not-allowed', 'Pages take GET.', { allow: 'GET' });
    if (isStatusLink(pathname)) return this.statusPage(request);
    if (isExempt(pathname)) return pageHeaders(dev);
    try {
      await this.callerOf(request);
      return pageHeaders(dev);
    } catch (error) {
      if (!(error instanceof HttpError) || error.status !== 401) throw error;
      // An icon or a background fetch must not begin a sign-in; Next answers a 401 by loading the page afresh.
      const navigates = (request.headers['sec-fetch-mode'] ?? 'navigate') === 'navigate';
      const isPage = navigates || request.headers.accept?.includes('text/html');
      if (signIn.loginUrl && isPage) return new Reply(303, { location: signIn.loginUrl(pathname + search) });
      return noticePage(401, { title: 'You are not signed in', text: error.message });
    }
  }

  /** A wrong guess is answered here, at the cost of one lookup and no rendering. */
  private async statusPage(request: Incoming): Promise<Reply | Headers> {
    const { isLink, unknownTokens, dev } = this.options;
    if (await isLink(request.url.pathname.slice('/s/'.length))) return { ...pageHeaders(dev), ...STATUS_LINK_HEADERS };
    unknownTokens.take(request.peer);
    const text = 'It has expired or was revoked, or a part of it is missing. Ask whoever sent it for a new one.';
    return noticePage(404, { title: 'This link does not work', text }, STATUS_LINK_HEADERS);
  }

  private async callerOf(request: Incoming): Promise<Caller> {
    const { signIn, failedSignIns } = this.options;
    try {
      return await this.identify(request);
    } catch (error) {
      if (!(error instanceof HttpError) || error.status !== 401) throw error;
      // Coming with no identity, or with a session that has run out, is no attempt to sign in.
      const claims =
        bearerOf(request).startsWith(TOKEN_PREFIX) || signIn.headers.some((name) => name in request.headers);
      if (claims && error.code !== 'signed-out') await failedSignIns.record(request, error);
      throw error;
    }
  }

  /** One of Headway's tokens decides alone. Any other bearer token is a proxy's, and means nothing here. */
  private async identify(request: Incoming): Promise<Caller> {
    const { signIn, tokens, unknownTokens } = this.options;
    const bearer = bearerOf(request);
    if (!bearer.startsWith(TOKEN_PREFIX)) return { identity: await signIn.identify(request), token: null };
    const caller = await tokens.callerOf(bearer);
    if (caller) return caller;
    unknownTokens.take(request.peer);
    throw new HttpError(401, 'bad-token', 'This API token is unknown, expired or revoked.', {
      'www-authenticate': 'Bearer',
    });
  }
}
