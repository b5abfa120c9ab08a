import { prefetchedPage } from '@/app/_data/prefetch';
import { SHARES_URL } from '@/app/_data/prefetched-urls';
import { SharesView } from './shares-view';

export const metadata = { title: 'Shared links' };

export default prefetchedPage(<SharesView />, () => [SHARES_URL]);
