import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { Prefetch } from '@/app/_data/prefetch';
import { apiUrl, type SearchParams } from '@/app/_data/url';
import { DeletionsView } from './deletions-view';
import { deletionUrls } from './urls';

export const metadata: Metadata = { title: 'Terminating' };

export default async function TerminatingPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const params = await searchParams;
  return (
    <Prefetch urls={[...Object.values(deletionUrls(params)), apiUrl('resources/facets', { at: params.at })]}>
      <DeletionsView />
    </Prefetch>
  );
}
