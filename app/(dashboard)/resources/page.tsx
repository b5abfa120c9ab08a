import { createLoader } from 'nuqs/server';
import { prefetchedPage, readApi } from '@/app/_data/prefetch';
import { apiUrl } from '@/app/_data/url';
import { columnsOf, FILTERS, facetsUrl, listUrl, sideBySideUrl } from './_list/filters';
import { ResourcesView } from './_list/resources-view';

export const metadata = { title: 'Resources' };

export default prefetchedPage(<ResourcesView />, async (query) => {
  const filters = createLoader(FILTERS)(query);
  const facets = await readApi(facetsUrl(filters));
  const columns = columnsOf(filters, facets.data?.clusters ?? []);
  const rows = filters.view === 'list' ? listUrl(filters, 0) : sideBySideUrl(filters, columns, 0);
  return [apiUrl('overview'), facetsUrl(filters), rows];
});
