import { prefetchedPage } from '@/app/_data/prefetch';
import { apiUrl } from '@/app/_data/url';
import { ClustersView } from './clusters-view';

export const metadata = { title: 'Clusters' };

const CLUSTERS_URL = apiUrl('clusters', { limit: 1000 });

export default prefetchedPage(<ClustersView url={CLUSTERS_URL} />, () => [CLUSTERS_URL]);
