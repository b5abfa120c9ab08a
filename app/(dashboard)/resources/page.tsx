import { createLoader } from 'nuqs/server';
import { prefetchedPage } from '@/app/_data/prefetch';
import { FILTERS, facetsUrl, listUrl, sideBySideUrl } from './_list/filters';
import { ResourcesView } from './_list/resources-view';

export const metadata = { title: 'Resources' };

export default prefetchedPage(<ResourcesView />, (query) => {
  const filters = createLoader(FILTERS)(query);
  return [facetsUrl(filters), filters.view === 'list' ? listUrl(filters, 0) : sideBySideUrl(filters, 0)];
});
