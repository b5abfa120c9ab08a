import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { Prefetch } from '@/app/_data/prefetch';
import { apiUrl, type SearchParams } from '@/app/_data/url';
import { RemovalView } from './removal-view';

export const metadata: Metadata = { title: 'Removal preview' };

export default async function RemovalPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const { target, at } = await searchParams;
  return (
    <Prefetch urls={target ? [apiUrl('removal', { target, at })] : []}>
      <RemovalView />
    </Prefetch>
  );
}
