import type { ReactNode } from 'react';
import { Prefetch } from '../_data/prefetch';
import { apiUrl, type SearchParams } from '../_data/url';
import { OverviewView } from './_overview/overview';
import { recentChangesUrl } from './history/href';

export const metadata = { title: 'Overview' };

export default async function OverviewPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const { at } = await searchParams;
  return (
    <Prefetch urls={[apiUrl('overview', { at }), recentChangesUrl(at)]}>
      <OverviewView />
    </Prefetch>
  );
}
