import { type IncomingHttpHeaders, type ServerResponse, STATUS_CODES } from 'node:http';
import type { Problem } from '../api/problem';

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

/** Thrown by a handler to answer with a problem document. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
    readonly headers: Headers = {},
  ) {
    super(detail);
  }

  toReply(): Reply {
    const { status, code, message: detail } = this;
    const problem: Problem = { type: 'about:blank', title: STATUS_CODES[status] ?? 'Error', status, detail, code };
    return jsonReply(problem, status, { 'content-type': 'application/problem+json', ...this.headers });
  }
}

/** Also the answer for what the viewer may not see: forbidden and missing look alike. */
export const notFound = (what: string): HttpError =>
  new HttpError(404, 'not-found', `${what} does not exist, or you may not see it.`);

export const badParameter = (name: string, why: string): HttpError =>
  new HttpError(400, 'bad-parameter', `Parameter "${name}": ${why}`);
