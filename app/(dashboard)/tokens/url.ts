import { apiUrl } from '@/app/_data/url';

export const TOKENS_URL = apiUrl('tokens', { limit: 1000 });
