import { prefetchedPage } from '@/app/_data/prefetch';
import { apiUrl } from '@/app/_data/url';
import { RunsView } from './runs-view';

export const metadata = { title: 'Actions' };

const RUNS_URL = apiUrl('actions', { limit: 200 });

export default prefetchedPage(<RunsView url={RUNS_URL} />, () => [RUNS_URL]);
