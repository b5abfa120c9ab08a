import type { ReactNode } from 'react';
import { apiUrl } from '@/app/_data/url';
import { useApi } from '@/app/_data/use-api';
import { Link } from '@/app/_ui/link';
import { Notice } from '@/app/_ui/notice';
import { nameClusters } from '../../_overview/finding-row';

/** A list with no failure in it must not look healthy while a cluster's part of it is old or absent. */
export function CoverageNotice({ clusters }: { clusters: string[] }): ReactNode {
  const unreachable = useApi(apiUrl('overview'), { topic: null, everyMs: 5000 })
    .data?.clusters.filter(({ name, state }) => state !== 'connected' && (!clusters.length || clusters.includes(name)))
    .map(({ name }) => name);
  if (!unreachable?.length) return null;
  return (
    <Notice tone="warn">
      Objects of {nameClusters(unreachable)} may be missing or out of date.{' '}
      <Link href="/clusters" className="link">
        See why
      </Link>
    </Notice>
  );
}
