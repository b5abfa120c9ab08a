import type { ReactNode } from 'react';
import { NotFound } from './_ui/not-found';

export const metadata = { title: 'Not found' };

export default function NotFoundPage(): ReactNode {
  return (
    <main className="pt-[15dvh]">
      <NotFound />
    </main>
  );
}
