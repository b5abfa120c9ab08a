import { apiUrl } from '@/app/_data/url';

export const SHARES_URL = apiUrl('shares', { limit: 1000 });
