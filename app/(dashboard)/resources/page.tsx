import { createLoader } from 'nuqs/server';
import type { ReactNode } from 'react';
import { Prefetch, readApi } from '@/app/_data/prefetch';
import { apiUrl, type SearchParams } from '@/app/_data/url';
import { columnsOf, FILTERS, facetsUrl, listUrl, sideBySideUrl } from './_list/filters';
import { ResourcesView } from './_list/resources-view';

export const metadata = { title: 'Resources' };

export default async function ResourcesPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const filters = createLoader(FILTERS)(await searchParams);
  const facets = await readApi(facetsUrl(filters));
  const columns = columnsOf(filters, facets.data?.clusters ?? []);
  const rows = filters.view === 'list' ? listUrl(filters, 0) : sideBySideUrl(filters, columns, 0);
  return (
    <Prefetch urls={[apiUrl('overview'), facetsUrl(filters), rows]}>
      <ResourcesView />
    </Prefetch>
  );
}
