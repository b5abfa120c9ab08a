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
  const path = `incidents/${encodeURIComponent(decodeSegment((await params).id))}`;
  return (
    <Prefetch required={apiUrl(path, { at: (await searchParams).at })}>
      <IncidentView path={path} />
    </Prefetch>
  );
}
