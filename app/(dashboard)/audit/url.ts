import { apiUrl, type Params } from '@/app/_data/url';

export const auditUrl = ({ q, outcome, cursor }: Params) => apiUrl('audit', { q, outcome, cursor, limit: 50 });
