import type { ReactNode } from 'react';
import { Prefetch } from '@/app/_data/prefetch';
import { apiUrl, decodeSegment, type SearchParams } from '@/app/_data/url';
import { IncidentView } from './incident-view';

export const metadata = { title: 'Incident' };

interface Props {
  params: Promise<{ id: string }>;
  searchParams: SearchParams;
}

export default async function IncidentPage({ params, searchParams }: Props): Promise<ReactNode> {
  const id = decodeSegment((await params).id);
  return (
    <Prefetch required={apiUrl('incidents/{id}', { id }, { at: (await searchParams).at })}>
      <IncidentView id={id} />
    </Prefetch>
  );
}
