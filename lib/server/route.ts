import type { z } from 'zod';
import type { Viewer } from '../access/viewer';
import type { Incoming, Reply } from '../http/messages';

type Schema = z.ZodType | undefined;
type Parsed<S extends Schema> = S extends z.ZodType ? z.output<S> : undefined;
type Answer<S extends Schema> = (S extends z.ZodType ? z.output<S> : never) | Reply;

interface Definition<P extends Schema, Q extends Schema, B extends Schema, R extends Schema, V> {
  method: 'GET' | 'POST' | 'DELETE';
  /** With `{name}` for each parameter, as in OpenAPI. */
  path: string;
  summary: string;
  params?: P;
  query?: Q;
  body?: B;
  /** The JSON answer. A route without one returns a Reply. */
  response?: R;
  /** The status of a successful answer; 200 unless given. */
  status?: number;
  /** The media type of an answer that is not JSON. */
  produces?: string;
  /** The answer depends only on the URL, the viewer's key and this number, so browsers can share one. */
  version?: () => number;
  handle(context: {
    params: Parsed<P>;
    query: Parsed<Q>;
    body: Parsed<B>;
    viewer: V;
    request: Incoming;
  }): Answer<R> | Promise<Answer<R>>;
}

/** The table of these drives dispatch, the OpenAPI document and the test that walks every route. */
export type Route =
  | (Definition<Schema, Schema, Schema, Schema, Viewer> & { public: false })
  | (Definition<Schema, Schema, Schema, Schema, null> & { public: true });

/** Its handler cannot be reached without a viewer. */
export function route<
  P extends Schema = undefined,
  Q extends Schema = undefined,
  B extends Schema = undefined,
  R extends Schema = undefined,
>(definition: Definition<P, Q, B, R, Viewer>): Route {
  return { ...definition, public: false } as Route;
}

/** Answered without sign-in. */
export function publicRoute<
  P extends Schema = undefined,
  Q extends Schema = undefined,
  B extends Schema = undefined,
  R extends Schema = undefined,
>(definition: Definition<P, Q, B, R, null>): Route {
  return { ...definition, public: true } as Route;
}
