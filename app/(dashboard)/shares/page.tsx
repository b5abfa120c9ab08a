import { prefetchedPage } from '@/app/_data/prefetch';
import { SharesView } from './shares-view';
import { SHARES_URL } from './url';

export const metadata = { title: 'Shared links' };

export default prefetchedPage(<SharesView />, () => [SHARES_URL]);
