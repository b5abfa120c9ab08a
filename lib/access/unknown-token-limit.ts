import type { Incoming } from '../http/messages';
import { RateLimit } from './rate-limit';

/**
 * Counts unknown API tokens and status links by address. Only failures are ever refused: behind a gateway everyone
 * has one address, and a guesser must not lock out those who hold a good link.
 */
export class UnknownTokenLimit {
  private readonly limit = new RateLimit({ what: 'unknown tokens', burst: 30, perMinute: 60 });

  /** Throws a 429 once there are too many. */
  count({ peer }: Incoming): void {
    this.limit.take(peer);
  }
}
