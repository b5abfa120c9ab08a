import { createLoader } from 'nuqs/server';
import type { ReactNode } from 'react';
import { Prefetch, readApi } from '@/app/_data/prefetch';
import { apiUrl, type SearchParams } from '@/app/_data/url';
import type { Facets } from '@/lib/api/resource';
import { FILTERS, facetsUrl, windowUrl } from './_list/filters';
import { ResourcesView } from './_list/resources-view';

export const metadata = { title: 'Resources' };

export default async function ResourcesPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const filters = createLoader(FILTERS)(await searchParams);
  const facets = await readApi<Facets>(facetsUrl(filters));
  return (
    <Prefetch urls={[apiUrl('overview'), facetsUrl(filters), windowUrl(filters, facets.data?.clusters ?? [], 0)]}>
      <ResourcesView />
    </Prefetch>
  );
}
