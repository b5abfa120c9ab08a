import * as client from 'openid-client';
import { z } from 'zod';
import { messageOf } from '../errors/user-error';
import { HttpError } from '../http/errors';
import { type Identity, identityOf } from './caller';

const TIMEOUT_SECONDS = 10;

export interface OidcOptions {
  issuer: string;
  clientId: string;
  clientSecret: string | undefined;
  scope: string;
  userClaim: string;
  groupsClaim: string;
  redirectUri: string;
}

/** What must be remembered between sending a browser to the provider and its coming back. */
export const LoginAttempt = z.object({ state: z.string(), nonce: z.string(), verifier: z.string() });
export type LoginAttempt = z.infer<typeof LoginAttempt>;

export function identityFromClaims(
  claims: Record<string, unknown>,
  { userClaim, groupsClaim }: Pick<OidcOptions, 'userClaim' | 'groupsClaim'>,
): Identity {
  const user = claims[userClaim];
  if (typeof user !== 'string') {
    throw new HttpError(401, 'no-identity', `The provider sent no "${userClaim}" claim; see --oidc-user-claim.`);
  }
  if (userClaim === 'email' && String(claims.email_verified ?? true) !== 'true') {
    throw new HttpError(401, 'bad-identity', 'The provider has not verified your email address.');
  }
  const groups = [claims[groupsClaim]].flat().filter((group) => typeof group === 'string');
  return identityOf(user, groups);
}

function explain(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof client.AuthorizationResponseError || error instanceof client.ResponseBodyError) {
    const detail = error.error_description ? ` (${error.error_description})` : '';
    return new HttpError(401, 'sign-in-refused', `The provider answered: ${error.error}${detail}.`);
  }
  if (error instanceof client.WWWAuthenticateChallengeError) {
    return new HttpError(502, 'provider-failed', 'The provider does not accept --oidc-client-id and its secret.');
  }
  const cause = error instanceof Error && error.cause instanceof Error ? ` (${error.cause.message})` : '';
  return new HttpError(502, 'provider-failed', `The OpenID provider could not be used: ${messageOf(error)}${cause}.`);
}

/** The authorisation code flow with PKCE. The provider is first asked when needed, so its outage stops no start. */
export class OidcClient {
  private discovered: Promise<client.Configuration> | undefined;

  constructor(private readonly options: OidcOptions) {}

  async begin(): Promise<{ url: string; attempt: LoginAttempt }> {
    const attempt = {
      state: client.randomState(),
      nonce: client.randomNonce(),
      verifier: client.randomPKCECodeVerifier(),
    };
    const url = client.buildAuthorizationUrl(await this.configuration(), {
      redirect_uri: this.options.redirectUri,
      scope: [...new Set(['openid', ...this.options.scope.split(/[\s,]+/).filter(Boolean)])].join(' '),
      state: attempt.state,
      nonce: attempt.nonce,
      code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: 'S256',
    });
    return { url: url.href, attempt };
  }

  /** `search` is the query with which the provider sent the browser back. */
  async finish(search: string, { state, nonce, verifier }: LoginAttempt): Promise<Identity> {
    const { redirectUri, userClaim, groupsClaim } = this.options;
    try {
      const configuration = await this.configuration();
      const tokens = await client.authorizationCodeGrant(configuration, new URL(redirectUri + search), {
        expectedState: state,
        expectedNonce: nonce,
        pkceCodeVerifier: verifier,
      });
      const claims = tokens.claims();
      if (!claims) throw new Error('it sent no ID token');
      const askMore =
        !(userClaim in claims && groupsClaim in claims) && configuration.serverMetadata().userinfo_endpoint;
      const more = askMore ? await client.fetchUserInfo(configuration, tokens.access_token, claims.sub) : {};
      return identityFromClaims({ ...more, ...claims }, this.options);
    } catch (error) {
      throw explain(error);
    }
  }

  /** Null where the provider offers none, or does not answer. */
  signOutUrl(): Promise<string | null> {
    return this.configuration()
      .then((configuration) => client.buildEndSessionUrl(configuration).href)
      .catch(() => null);
  }

  private configuration(): Promise<client.Configuration> {
    this.discovered ??= this.discover().catch((error: unknown) => {
      this.discovered = undefined;
      throw explain(error);
    });
    return this.discovered;
  }

  private discover(): Promise<client.Configuration> {
    const { issuer, clientId, clientSecret } = this.options;
    const authenticate: client.ClientAuth = (server, ...request) => {
      const basic = server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true;
      const method = basic ? client.ClientSecretBasic : client.ClientSecretPost;
      return (clientSecret ? method(clientSecret) : client.None())(server, ...request);
    };
    // Start-up accepts plain http on loopback only.
    const execute = issuer.startsWith('http:') ? [client.allowInsecureRequests] : [];
    return client.discovery(new URL(issuer), clientId, undefined, authenticate, { execute, timeout: TIMEOUT_SECONDS });
  }
}
