import { prefetchedPage } from '../_data/prefetch';
import { apiUrl } from '../_data/url';
import { OverviewView } from './_overview/overview';
import { recentChangesUrl } from './history/href';

export const metadata = { title: 'Overview' };

export default prefetchedPage(<OverviewView />, ({ at }) => [apiUrl('overview', { at }), recentChangesUrl(at)]);
