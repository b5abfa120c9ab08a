import { apiUrl, type Params, withQuery } from '@/app/_data/url';
import type { Ref } from '@/lib/api/ref';
import { localKey } from '@/lib/flux/ref';

/** The graph, opened on an object's upstream and downstream. */
export const graphHref = (ref: Ref): string => withQuery('/graph', { cluster: ref.cluster, focus: localKey(ref) });

export const clustersUrl = (at: Params[string]): string => apiUrl('clusters', { at, limit: 10_000 });
