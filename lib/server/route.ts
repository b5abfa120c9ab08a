import type { z } from 'zod';
import type { Viewer } from '../access/viewer';
import type { Incoming, Reply } from '../http/messages';

type Method = 'GET' | 'POST' | 'DELETE';
type Schema = z.ZodType | undefined;
type Input<S> = S extends z.ZodType ? z.input<S> : undefined;
type Output<S> = S extends z.ZodType ? z.output<S> : undefined;
type Result<S> = (S extends z.ZodType ? z.output<S> : never) | Reply;

interface Definition<P, Q, B, R, V> {
  summary: string;
  params?: P;
  query?: Q;
  body?: B;
  /** The JSON response. A route without one returns a Reply. */
  response?: R;
  /** The status of a successful response; 200 unless given. */
  status?: number;
  /** The media type of a response that is not JSON. */
  produces?: string;
  /** The response depends only on the URL, the viewer's key and this number, so it can be cached. */
  version?: (viewer: Viewer) => number | undefined;
  handle(context: {
    params: Output<P>;
    query: Output<Q>;
    body: Output<B>;
    viewer: V;
    request: Incoming;
  }): Result<R> | Promise<Result<R>>;
}

export interface Route
  extends Definition<z.ZodObject | undefined, z.ZodObject | undefined, Schema, Schema, Viewer | null> {
  method: Method;
  /** With `{name}` for each parameter, as in OpenAPI. */
  path: string;
  public: boolean;
}

/** `types` exists only for the compiler, which checks the pages' requests against it. */
type TypedRoute<M, Path, Q, B, R> = Route & {
  method: M;
  path: Path;
  types: { query: Input<Q>; body: Input<B>; response: Output<R> };
};

const routeBuilder =
  <M extends Method, V extends Viewer | null>(method: M, isPublic: V extends null ? true : false) =>
  <
    Path extends string,
    P extends z.ZodObject | undefined = undefined,
    Q extends z.ZodObject | undefined = undefined,
    B extends Schema = undefined,
    R extends Schema = undefined,
  >(
    path: Path,
    definition: Definition<P, Q, B, R, V>,
  ) =>
    ({ ...definition, method, path, public: isPublic }) as Route as TypedRoute<M, Path, Q, B, R>;

export const get = routeBuilder<'GET', Viewer>('GET', false);
export const post = routeBuilder<'POST', Viewer>('POST', false);
export const del = routeBuilder<'DELETE', Viewer>('DELETE', false);
/** The only way to a handler without sign-in. */
export const publicGet = routeBuilder<'GET', null>('GET', true);
