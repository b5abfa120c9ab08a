import type { Lifetime } from '../api/access';
import { formatDuration, parseDuration } from '../formats/duration';
import { badParameter } from '../http/errors';

/** When something made now expires. The default gives way to a lower limit; a request for more is refused. */
export function expiryOf(expiresIn: Lifetime | undefined, defaultMs: number, maxMs: number, now = Date.now()): Date {
  if (expiresIn === undefined) return new Date(now + Math.min(defaultMs, maxMs));
  const seconds =
    typeof expiresIn === 'number' || /^\d+$/.test(expiresIn) ? Number(expiresIn) : parseDuration(expiresIn);
  if (!seconds) throw badParameter('expiresIn', 'expected seconds, or a duration such as 7d.');
  if (seconds * 1000 > maxMs) throw badParameter('expiresIn', `may be ${formatDuration(maxMs / 1000)} at most.`);
  return new Date(now + seconds * 1000);
}
