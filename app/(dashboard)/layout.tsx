import type { ReactNode } from 'react';
import { Providers } from '../_data/providers';

export default function DashboardLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <Providers now={Date.now()}>
      <main className="mx-auto max-w-7xl p-4 md:p-6">{children}</main>
    </Providers>
  );
}
