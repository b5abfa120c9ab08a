import { prefetchedPage } from '@/app/_data/prefetch';
import { DeletionsView } from './deletions-view';
import { deletionUrls } from './urls';

export const metadata = { title: 'Terminating' };

export default prefetchedPage(<DeletionsView />, (query) => Object.values(deletionUrls(query)));
