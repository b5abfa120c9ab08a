import { X509Certificate } from 'node:crypto';
import { fromBase64Json, number, record } from '../formats/json';
import type { Credential } from './client-node';

/** The year 9999, the last that RFC 3339 can write. */
const MAX_SECONDS = 253_370_764_800;

export interface Validity {
  what: 'token' | 'client certificate';
  from: number | null;
  until: number;
}

/** Null for an opaque token, which tells nothing, and for one that does not expire. */
export function tokenValidity(token: string): Validity | null {
  const claims = record(fromBase64Json(token.split('.')[1]));
  const [issued, expires] = [number(claims.iat), number(claims.exp)];
  const isDate = expires !== null && expires > 0 && expires < MAX_SECONDS;
  return isDate ? { what: 'token', from: issued && issued * 1000, until: expires * 1000 } : null;
}

export function validityOf({ authorization, cert }: Credential): Validity | null {
  if (!cert) return tokenValidity(authorization ?? '');
  try {
    const { validFrom, validTo } = new X509Certificate(cert);
    return { what: 'client certificate', from: Date.parse(validFrom), until: Date.parse(validTo) };
  } catch {
    // The connection fails on such a certificate, and says why.
    return null;
  }
}

/** A 401 says only "Unauthorized", but a certificate or a JWT tells whether it has expired. */
export function describeRefusal(credential: Credential): string {
  if (!credential.authorization && !credential.cert) return 'the server wants credentials (401), and none are set';
  const validity = validityOf(credential);
  const expired = validity && validity.until < Date.now();
  const cause = expired ? `: the ${validity.what} expired at ${new Date(validity.until).toISOString()}` : '';
  return `the server refused the credentials (401)${cause}`;
}
