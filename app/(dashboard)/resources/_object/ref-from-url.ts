import { decodeSegment } from '@/app/_data/url';
import type { Ref } from '@/lib/api/ref';

export type RouteParams = Record<keyof Ref, string>;

/** The reverse of `refPath`. */
export const refOf = ({ cluster, kind, namespace, name }: RouteParams): Ref => ({
  cluster: decodeSegment(cluster),
  kind: decodeSegment(kind),
  namespace: namespace === '-' ? '' : decodeSegment(namespace),
  name: decodeSegment(name),
});
