import type { Headers, Incoming } from '../http/messages';
import type { Identity } from './caller';

/** One of the ways of `--auth`. */
export interface SignIn {
  /** The request headers that carry an identity. */
  headers: readonly string[];
  /** Null when sign-in is off. Throws a 401 where nobody is signed in. */
  identify(request: Incoming): Promise<Identity | null>;
  /** Where a browser goes to sign in and come back to `path`, if Headway is the one that signs it in. */
  loginUrl?(path: string): string;
  signOut?(request: Incoming): Promise<{ url: string; headers: Headers }>;
}

export const NO_SIGN_IN: SignIn = { headers: [], identify: async () => null };
