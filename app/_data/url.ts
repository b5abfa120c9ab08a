import type { Ref } from '@/lib/api/ref';
import { refPath } from '@/lib/flux/ref';

type Value = string | number | boolean | null | undefined;
export type Params = Record<string, Value | readonly Value[]>;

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

export const apiUrl = (path: string, params?: Params): string => withQuery(`/api/v1/${path}`, params);

export const resourceUrl = (ref: Ref, at?: Params[string]): string => apiUrl(`resources/${refPath(ref)}`, { at });

/** Next hands over a dynamic segment as it stood in the URL. */
export function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
