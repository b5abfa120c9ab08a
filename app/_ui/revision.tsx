import clsx from 'clsx';
import type { ReactNode } from 'react';
import { commitOf, labelRevision, shortRevision } from '@/lib/flux/revision';
import { commitHref } from '../_data/href';
import { Link } from './link';

interface RevisionProps {
  /** A Flux revision, a whole SHA or a chart version. */
  value: string | null;
  /** `main@1a2b3c4` rather than `1a2b3c4`. */
  withRef?: boolean;
  /** Not a link, for use inside one. */
  plain?: boolean;
  className?: string;
}

/** A short hash, with the whole revision on hover. A commit links to its page. */
export function Revision({ value, withRef, plain, className }: RevisionProps): ReactNode {
  const style = clsx('font-mono text-xs wrap-anywhere', className);
  if (!value) return <span className={clsx(style, 'text-muted')}>–</span>;
  const text = withRef ? labelRevision(value) : shortRevision(value);
  const commit = plain ? null : commitOf(value);
  return commit ? (
    <Link href={commitHref(commit)} title={value} className={clsx(style, 'link')}>
      {text}
    </Link>
  ) : (
    <span title={value} className={style}>
      {text}
    </span>
  );
}
