import { withQuery } from '@/app/_data/url';
import type { Ref } from '@/lib/api/ref';
import { refKey } from '@/lib/flux/ref';

/** The page with this object's chain, or its row among the leftovers, first and marked. */
export const terminatingHref = (ref: Ref): string => withQuery('/terminating', { object: refKey(ref) });

export const removalHref = (refs: Ref[]): string => withQuery('/terminating/removal', { target: refs.map(refKey) });
