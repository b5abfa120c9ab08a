import type { Me } from '@/lib/api/access';
import { apiUrl } from '../_data/url';
import { useApi } from '../_data/use-api';

export const useMe = (): Me | undefined => useApi(apiUrl('me'), { topic: 'access', everyMs: 30_000 }).data;
