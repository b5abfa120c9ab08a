import type { ReactNode } from 'react';
import { Prefetch } from '@/app/_data/prefetch';
import { SharesView } from './shares-view';
import { SHARES_URL } from './url';

export const metadata = { title: 'Shared links' };

export default function SharesPage(): ReactNode {
  return (
    <Prefetch urls={[SHARES_URL]}>
      <SharesView />
    </Prefetch>
  );
}
