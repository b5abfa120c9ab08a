import type { ReactNode } from 'react';
import { Prefetch } from '@/app/_data/prefetch';
import { apiUrl, type SearchParams } from '@/app/_data/url';
import { IncidentList } from './incident-list';

export const metadata = { title: 'Incidents' };

export default async function IncidentsPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const { at, cursor } = await searchParams;
  return (
    <Prefetch urls={[apiUrl('incidents', { at, cursor })]}>
      <IncidentList />
    </Prefetch>
  );
}
