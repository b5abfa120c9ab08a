import type { QueryValue } from '@/app/_data/api-types';
import { apiUrl, type Params, withQuery } from '@/app/_data/url';
import type { Ref } from '@/lib/api/ref';
import { toRef } from '@/lib/flux/ref';

export const historyHref = (ref: Ref, params?: Params): string => withQuery('/history', { ...toRef(ref), ...params });

export const recentChangesUrl = (at: QueryValue) => apiUrl('history/feed', { limit: 6, to: at });
