import type { HttpError, Incoming } from '../server/http';
import { RateLimit } from './rate-limit';

/**
 * Counts unknown API tokens and status links by address. Only failures are ever refused: behind a gateway everyone
 * has one address, and a guesser must not lock out those who hold a good link.
 */
export class FailedLookups {
  private readonly limit = new RateLimit({ what: 'unknown tokens', burst: 30, perMinute: 60 });

  /** Throws the error, or a 429 in its place. */
  fail({ peer }: Incoming, error: HttpError): never {
    this.limit.take(peer);
    throw error;
  }
}
