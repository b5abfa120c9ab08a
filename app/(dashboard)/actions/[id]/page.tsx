import type { ReactNode } from 'react';
import { Prefetch } from '@/app/_data/prefetch';
import { apiUrl, decodeSegment } from '@/app/_data/url';
import { RunView } from './run-view';

export const metadata = { title: 'Action' };

export default async function RunPage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const id = decodeSegment((await params).id);
  return (
    <Prefetch required={apiUrl('actions/{id}', { id })}>
      <RunView id={id} />
    </Prefetch>
  );
}
