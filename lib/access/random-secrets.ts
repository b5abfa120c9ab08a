import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';

/** 256 random bits, in 43 characters that are safe in a URL and a cookie. */
export const newSecret = (): string => randomBytes(32).toString('base64url');

export const looksLikeSecret = (value: string): boolean => /^[\w-]{43}$/.test(value);

/** What is stored in a secret's place. Secrets are random and long, so a slow hash would add nothing. */
export const hashSecret = (secret: string): string => createHash('sha256').update(secret).digest('hex');

export const sameSecret = (given: string, expected: string): boolean =>
  timingSafeEqual(Buffer.from(hashSecret(given)), Buffer.from(hashSecret(expected)));
