/** Checked by the compiler, never run. */
import { expectTypeOf } from 'vitest';
import type { Run } from '@/lib/api/action';
import type { ApiUrl } from './api-types';
import { deleteApi, getApi, postApi } from './request';
import { apiUrl } from './url';

expectTypeOf(apiUrl('actions/{id}', { id: 'a' })).toEqualTypeOf<ApiUrl<Run>>();
expectTypeOf(postApi('actions/{id}/cancel', { id: 'a' }, {})).resolves.toEqualTypeOf<{ id: string }>();

const misspelt = { limit: 1, clustre: 'folly' };
// @ts-expect-error: no such route
apiUrl('incident');
// @ts-expect-error: no such parameter
apiUrl('incidents', misspelt);
// @ts-expect-error: the route has no query
apiUrl('meta', { at: null });
// @ts-expect-error: `target` is required
apiUrl('removal', { at: null });
// @ts-expect-error: the path needs an id
apiUrl('incidents/{id}', {});
// @ts-expect-error: a plain string has no type
void getApi('/api/v1/meta');
// @ts-expect-error: no such action
void postApi('actions', { action: 'delete' });
// @ts-expect-error: not a DELETE route
void deleteApi('actions/{id}', { id: 'a' });
