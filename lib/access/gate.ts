import type { Headers, Incoming, Reply } from '../http/messages';
import type { Viewer } from './viewer';

/** What stands between a request and its answer. */
export interface Gate {
  /** Throws an HttpError for a request that is refused whoever sends it: a foreign Host or Origin, an overlong URL. */
  admit(request: Incoming): void;
  /** Throws an HttpError where nobody is signed in. */
  viewer(request: Incoming): Promise<Viewer>;
  /**
   * For all that Next serves: a Reply to send instead, such as a redirect to sign-in, or the headers to send it with.
   * Next reads its script nonce from the `content-security-policy` among them.
   */
  page(request: Incoming): Promise<Reply | Headers>;
}
