import { prefetchedPage } from '@/app/_data/prefetch';
import { apiUrl } from '@/app/_data/url';
import { RemovalView } from './removal-view';

export const metadata = { title: 'Removal preview' };

export default prefetchedPage(<RemovalView />, ({ target, at }) => (target ? [apiUrl('removal', { target, at })] : []));
