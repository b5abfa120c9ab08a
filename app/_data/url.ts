import type { Ref } from '@/lib/api/ref';
import type {
  ApiUrl,
  GetPath,
  PathParams,
  QueryArgument,
  QueryOf,
  QueryValue,
  ResponseOf,
  Template,
} from './api-types';

export type Params = Record<string, QueryValue>;

/** What Next hands a page. */
export type SearchParams = Promise<Record<string, string | string[] | undefined>>;

/** Keys are sorted and empty values dropped, so that the server and the browser build the same URL. */
export function withQuery(path: string, params: Params = {}): string {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(params)) {
    for (const value of [values].flat()) {
      if (value !== null && value !== undefined && value !== '') query.append(name, String(value));
    }
  }
  query.sort();
  const text = query.toString();
  return text ? `${path}?${text}` : path;
}

/** Fills in a route's path. In an object's path, `-` stands for no namespace. */
export const apiPath = (template: string, params: Record<string, string> = {}): string =>
  (template.startsWith('/') ? '' : '/api/v1/') +
  template.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(params[name] || '-'));

export function apiUrl<Path extends Exclude<GetPath, Template>, Query extends QueryOf<Path>>(
  path: Path,
  ...query: QueryArgument<Path, Query>
): ApiUrl<ResponseOf<Path>>;
export function apiUrl<Path extends Extract<GetPath, Template>, Query extends QueryOf<Path>>(
  path: Path,
  params: PathParams<Path>,
  ...query: QueryArgument<Path, Query>
): ApiUrl<ResponseOf<Path>>;
export function apiUrl(path: string, first?: object, second?: object): string {
  return withQuery(apiPath(path, first as Record<string, string>), (path.includes('{') ? second : first) as Params);
}

export const RESOURCE = 'resources/{cluster}/{kind}/{namespace}/{name}';

export const resourceUrl = (ref: Ref, at?: QueryValue) => apiUrl(RESOURCE, ref, { at });

/** Next hands over a dynamic segment as it stood in the URL. */
export function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
