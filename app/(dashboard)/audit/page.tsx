import { prefetchedPage } from '@/app/_data/prefetch';
import { auditUrl } from '@/app/_data/prefetched-urls';
import { AuditView } from './audit-view';

export const metadata = { title: 'Audit' };

export default prefetchedPage(<AuditView />, (query) => [auditUrl(query)]);
