import { X509Certificate } from 'node:crypto';
import { number, record } from '../formats/json';
import type { Credential } from './client-node';

function expiryOf({ authorization, cert }: Credential): { what: string; at: number } | null {
  try {
    if (cert) return { what: 'client certificate', at: Date.parse(new X509Certificate(cert).validTo) };
    const claims = record(JSON.parse(Buffer.from(authorization?.split('.')[1] ?? '', 'base64url').toString()));
    return { what: 'token', at: (number(claims.exp) ?? Number.NaN) * 1000 };
  } catch {
    // An opaque token tells nothing.
    return null;
  }
}

/** A 401 says only "Unauthorized", but a certificate or a JWT tells whether it has expired. */
export function describeRefusal(credential: Credential): string {
  if (!credential.authorization && !credential.cert) return 'the server wants credentials (401), and none are set';
  const expiry = expiryOf(credential);
  const expired = expiry && expiry.at > 0 && expiry.at < Date.now();
  const cause = expired ? `: the ${expiry.what} expired at ${new Date(expiry.at).toISOString()}` : '';
  return `the server refused the credentials (401)${cause}`;
}
