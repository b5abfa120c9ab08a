import type { ReactNode } from 'react';
import { Prefetch, readApi } from '@/app/_data/prefetch';
import { clustersUrl } from '@/app/_data/prefetched-urls';
import { apiUrl, type SearchParams } from '@/app/_data/url';
import { GraphView } from './graph-view';

export const metadata = { title: 'Graph' };

/** The graph itself is not prefetched: only the browser can draw it, and it may be megabytes. */
export default async function GraphPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const { at } = await searchParams;
  const incidents = await readApi(apiUrl('incidents', { at, limit: 1 }));
  return (
    <Prefetch urls={[clustersUrl(at)]}>
      <GraphView worst={incidents.data?.items[0]?.clusters[0] ?? null} />
    </Prefetch>
  );
}
