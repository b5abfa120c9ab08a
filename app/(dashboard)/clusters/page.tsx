import type { ReactNode } from 'react';
import { Prefetch } from '@/app/_data/prefetch';
import { apiUrl } from '@/app/_data/url';
import { ClustersView } from './clusters-view';

export const metadata = { title: 'Clusters' };

const CLUSTERS_URL = apiUrl('clusters', { limit: 1000 });

export default function ClustersPage(): ReactNode {
  return (
    <Prefetch urls={[CLUSTERS_URL]}>
      <ClustersView url={CLUSTERS_URL} />
    </Prefetch>
  );
}
