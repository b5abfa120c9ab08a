import { prefetchedPage } from '@/app/_data/prefetch';
import { TOKENS_URL } from '@/app/_data/prefetched-urls';
import { TokensView } from './tokens-view';

export const metadata = { title: 'API tokens' };

export default prefetchedPage(<TokensView />, () => [TOKENS_URL]);
