import type { ReactNode } from 'react';
import { Prefetch } from '@/app/_data/prefetch';
import { apiUrl } from '@/app/_data/url';
import { RunsView } from './runs-view';

export const metadata = { title: 'Actions' };

export default function ActionsPage(): ReactNode {
  const url = apiUrl('actions', { limit: 200 });
  return (
    <Prefetch urls={[url]}>
      <RunsView url={url} />
    </Prefetch>
  );
}
