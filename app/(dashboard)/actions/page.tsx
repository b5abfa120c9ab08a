import { prefetchedPage } from '@/app/_data/prefetch';
import { RUNS_URL } from '@/app/_data/prefetched-urls';
import { RunsView } from './runs-view';

export const metadata = { title: 'Actions' };

export default prefetchedPage(<RunsView />, () => [RUNS_URL]);
