/** The types of the API, read off the server's routes. Nothing of the server reaches the browser. */
import type { ApiRoute } from '@/lib/server/routes';

type Value = string | number | boolean | null | undefined;
export type QueryValue = Value | readonly Value[];

/** One method's routes, by their path less `/api/v1/`. */
export type Routes<Method extends ApiRoute['method']> = {
  [R in Extract<ApiRoute, { method: Method }> as R['path'] extends `/api/v1/${infer Rest}`
    ? Rest
    : R['path']]: R['types'];
};

export type GetPath = keyof Routes<'GET'>;
export type ResponseOf<Path extends GetPath> = Routes<'GET'>[Path]['response'];

/** A route's query by name. Values often come from the page's own URL, so the server judges them. */
export type QueryOf<Path extends GetPath> = Routes<'GET'>[Path]['query'] extends infer Query extends object
  ? { [Name in keyof Query]: QueryValue }
  : Record<never, never>;

/** Refuses a name that the route does not take, even where it comes from a variable. */
export type QueryArgument<Path extends GetPath, Given> =
  Record<never, never> extends QueryOf<Path>
    ? [query?: Given & Record<Exclude<keyof Given, keyof QueryOf<Path>>, never>]
    : [query: Given & Record<Exclude<keyof Given, keyof QueryOf<Path>>, never>];

type ParamNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParamNames<Rest> : never;
export type Template = `${string}{${string}`;
export type PathParams<Path> = Record<ParamNames<Path>, string>;
export type PathArgument<Path> = Path extends Template ? [params: PathParams<Path>] : [];

declare const response: unique symbol;
/** A URL that a GET answers with a `T`. Only `apiUrl` makes one. */
export type ApiUrl<T = unknown> = string & { readonly [response]: T };
