import type { QueryValue } from '@/app/_data/api-types';
import { apiUrl, withQuery } from '@/app/_data/url';
import type { Ref } from '@/lib/api/ref';
import { fluxKind } from '@/lib/flux/kinds';
import { localKey } from '@/lib/flux/ref';

/** The graph, opened on an object's upstream and downstream. Only Flux's kinds are in it. */
export const graphHref = (ref: Ref): string =>
  withQuery('/graph', { cluster: ref.cluster, focus: fluxKind(ref.kind) && localKey(ref) });

export const clustersUrl = (at: QueryValue) => apiUrl('clusters', { at, limit: 10_000 });
