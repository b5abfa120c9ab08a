import { prefetchedPage } from '@/app/_data/prefetch';
import { TokensView } from './tokens-view';
import { TOKENS_URL } from './url';

export const metadata = { title: 'API tokens' };

export default prefetchedPage(<TokensView />, () => [TOKENS_URL]);
