import type { ReactNode } from 'react';
import { Prefetch } from '@/app/_data/prefetch';
import type { SearchParams } from '@/app/_data/url';
import { AuditView } from './audit-view';
import { auditUrl } from './url';

export const metadata = { title: 'Audit' };

export default async function AuditPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  return (
    <Prefetch urls={[auditUrl(await searchParams)]}>
      <AuditView />
    </Prefetch>
  );
}
