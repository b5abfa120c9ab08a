import { STATUS_CODES } from 'node:http';
import type { Problem } from '../api/problem';
import { type Headers, jsonReply, type Reply } from './messages';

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

/** For what may well exist, on a cluster or of a kind that Headway has not read. */
export const notRead = (detail: string): HttpError => new HttpError(503, 'not-read', detail, { 'retry-after': '5' });
