import { prefetchedPage } from '@/app/_data/prefetch';
import { apiUrl } from '@/app/_data/url';
import { HistoryView } from './history-view';

export const metadata = { title: 'History' };

/** Days and axes follow the reader's zone, which the server does not know, so the browser fetches the rest. */
export default prefetchedPage(<HistoryView />, () => [apiUrl('history/span')]);
