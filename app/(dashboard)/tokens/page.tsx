import type { ReactNode } from 'react';
import { Prefetch } from '@/app/_data/prefetch';
import { TokensView } from './tokens-view';
import { TOKENS_URL } from './url';

export const metadata = { title: 'API tokens' };

export default function TokensPage(): ReactNode {
  return (
    <Prefetch urls={[TOKENS_URL]}>
      <TokensView />
    </Prefetch>
  );
}
