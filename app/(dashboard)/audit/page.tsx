import { prefetchedPage } from '@/app/_data/prefetch';
import { AuditView } from './audit-view';
import { auditUrl } from './url';

export const metadata = { title: 'Audit' };

export default prefetchedPage(<AuditView />, (query) => [auditUrl(query)]);
