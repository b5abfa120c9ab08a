import { z } from 'zod';
import { fromBase64Json, toBase64Json } from '../formats/json';
import { HttpError } from '../http/errors';
import { type Incoming, Reply } from '../http/messages';
import { Cookies } from './cookies';
import type { FailedSignIns } from './failed-sign-ins';
import { noticePage } from './notice-page';
import { LoginAttempt, type OidcClient } from './oidc-client';
import type { Sessions } from './sessions';
import type { SignIn } from './sign-in';

const SESSION = 'session';
const ATTEMPT_SECONDS = 15 * 60;
/** Unfinished attempts must not pile up until the request's headers are too large. */
const KEPT_ATTEMPTS = 4;
const MAX_RETURN_LENGTH = 1500;

const Pending = LoginAttempt.extend({ path: z.string() });

/** The path to go back to: always on this site, and never into signing in again. */
export function returnPath(wanted: string | undefined): string {
  const base = 'http://headway';
  const url = wanted?.startsWith('/') && URL.canParse(wanted, base) ? new URL(wanted, base) : null;
  if (url?.origin !== base || /^\/(auth)?\//.test(url.pathname)) return '/';
  return [url.pathname + url.search, url.pathname].find((path) => path.length <= MAX_RETURN_LENGTH) ?? '/';
}

/** Each attempt has its own cookie, so that several tabs can sign in at once and any replica can finish one. */
const attemptCookie = (state: string): string => `login-${state.slice(0, 10)}`;

export class OidcSignIn implements SignIn {
  readonly headers = ['cookie'];
  private readonly cookies: Cookies;

  constructor(
    private readonly provider: OidcClient,
    private readonly sessions: Sessions,
    private readonly failures: FailedSignIns,
    private readonly siteUrl: string,
  ) {
    this.cookies = new Cookies(siteUrl);
  }

  async identify(request: Incoming): ReturnType<SignIn['identify']> {
    const identity = await this.sessions.find(this.cookies.read(request, SESSION));
    if (!identity) throw new HttpError(401, 'signed-out', 'Sign in, or send an API token as a Bearer token.');
    return identity;
  }

  loginUrl(path: string): string {
    return `${this.siteUrl}/auth/login?${new URLSearchParams({ next: returnPath(path) })}`;
  }

  async signOut(request: Incoming): ReturnType<NonNullable<SignIn['signOut']>> {
    await this.sessions.end(this.cookies.read(request, SESSION));
    return { url: '/auth/signed-out', headers: { 'set-cookie': this.cookies.clear(SESSION) } };
  }

  login(request: Incoming, next: string | undefined): Promise<Reply> {
    const path = returnPath(next);
    return this.withErrorPage(path, async () => {
      const { url, attempt } = await this.provider.begin();
      const pending = toBase64Json({ ...attempt, path });
      const cookie = this.cookies.set(attemptCookie(attempt.state), pending, ATTEMPT_SECONDS);
      const abandoned = this.cookies.names(request, attemptCookie('')).slice(0, -KEPT_ATTEMPTS);
      const cleared = abandoned.map((name) => this.cookies.clear(name));
      return new Reply(303, { location: url, 'set-cookie': [cookie, ...cleared] });
    });
  }

  callback(request: Incoming): Promise<Reply> {
    const state = request.url.searchParams.get('state') ?? '';
    const pending = Pending.safeParse(fromBase64Json(this.cookies.read(request, attemptCookie(state)))).data;
    const path = returnPath(pending?.path);
    return this.withErrorPage(path, async () => {
      if (pending?.state !== state) {
        throw new HttpError(400, 'no-attempt', 'This sign-in took too long, or was begun in another browser.');
      }
      const identity = await this.provider.finish(request.url.search, pending).catch(async (error: unknown) => {
        if (error instanceof HttpError && error.status === 401) await this.failures.record(request, error);
        throw error;
      });
      await this.sessions.end(this.cookies.read(request, SESSION));
      const session = this.cookies.set(SESSION, await this.sessions.start(identity), this.sessions.lifetimeMs / 1000);
      return new Reply(303, {
        location: this.siteUrl + path,
        'set-cookie': [session, this.cookies.clear(attemptCookie(state))],
      });
    });
  }

  async signedOutPage(): Promise<Reply> {
    const atProvider = await this.provider.signOutUrl();
    return noticePage(200, {
      title: 'You are signed out',
      text: 'Your session in Headway has ended. You may still be signed in at your identity provider.',
      links: [
        { label: 'Sign in', href: this.loginUrl('/') },
        ...(atProvider ? [{ label: 'Sign out there too', href: atProvider }] : []),
      ],
    });
  }

  private async withErrorPage(path: string, step: () => Promise<Reply>): Promise<Reply> {
    try {
      return await step();
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      const links = [{ label: 'Try again', href: this.loginUrl(path) }];
      return noticePage(error.status, { title: 'Sign-in failed', text: error.message, links });
    }
  }
}
