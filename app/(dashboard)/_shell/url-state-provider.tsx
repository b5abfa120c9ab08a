import dynamic from 'next/dynamic';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';

const NuqsAdapter = dynamic(() => import('nuqs/adapters/next/app').then((module) => module.NuqsAdapter));

/** What `useQueryState` needs. The overview has no filters and a tight budget for scripts, so it goes without. */
export function UrlState({ children }: { children: ReactNode }): ReactNode {
  return usePathname() === '/' ? children : <NuqsAdapter>{children}</NuqsAdapter>;
}
