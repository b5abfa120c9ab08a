import { createLoader } from 'nuqs/server';
import type { ReactNode } from 'react';
import { Prefetch } from '@/app/_data/prefetch';
import type { SearchParams } from '@/app/_data/url';
import { PARAMS, urlsOf } from './params';
import { RevisionsView } from './revisions-view';

export const metadata = { title: 'Revisions' };

const readParams = createLoader(PARAMS);

export default async function RevisionsPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const given = await searchParams;
  const at = typeof given.at === 'string' ? given.at : null;
  return (
    <Prefetch urls={Object.values(urlsOf(readParams(given), at))}>
      <RevisionsView />
    </Prefetch>
  );
}
