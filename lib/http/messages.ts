import type { IncomingHttpHeaders, ServerResponse } from 'node:http';

/** A request, whether it came over a socket or from a page that is being rendered. */
export interface Incoming {
  method: string;
  /** Only its path and query mean anything. */
  url: URL;
  headers: IncomingHttpHeaders;
  /** The socket's remote address, which no header can forge. */
  peer: string;
}

export type Headers = Record<string, string | string[]>;

/** An answer other than plain JSON. A function as body takes over the response, to stream it. */
export class Reply {
  constructor(
    readonly status: number,
    readonly headers: Headers,
    readonly body: string | Buffer | ((response: ServerResponse) => void | Promise<void>) = '',
  ) {}
}

export const jsonReply = (value: unknown, status = 200, headers: Headers = {}): Reply =>
  new Reply(status, { 'content-type': 'application/json', ...headers }, JSON.stringify(value));
