import clsx from 'clsx';
import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CirclePause,
  CircleQuestionMark,
  CircleX,
  Hourglass,
  type LucideIcon,
  RefreshCw,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { Status } from '@/lib/api/resource';
import { useIsOutdated } from './outdated-notice';
import { TONE_FILL, TONE_TEXT, type Tone } from './tone-classes';

export interface Appearance {
  label: string;
  tone: Tone;
  icon: LucideIcon;
}

export type AnyStatus = Status | 'missing' | 'deleted';

export const STATUS_APPEARANCE: Record<AnyStatus, Appearance> = {
  failed: { label: 'Failed', tone: 'bad', icon: CircleX },
  blocked: { label: 'Blocked', tone: 'warn', icon: Ban },
  terminating: { label: 'Terminating', tone: 'warn', icon: Hourglass },
  unknown: { label: 'Unknown', tone: 'neutral', icon: CircleQuestionMark },
  reconciling: { label: 'Reconciling', tone: 'info', icon: RefreshCw },
  suspended: { label: 'Suspended', tone: 'neutral', icon: CirclePause },
  ready: { label: 'Ready', tone: 'good', icon: CircleCheck },
  missing: { label: 'Missing', tone: 'bad', icon: CircleDashed },
  deleted: { label: 'Deleted', tone: 'neutral', icon: CircleMinus },
};

/** Worst first. */
export const STATUSES = Object.keys(STATUS_APPEARANCE).filter(
  (key) => key !== 'missing' && key !== 'deleted',
) as Status[];

/** Icon and word. A good state colours only its icon, so that healthy rows stay quiet. */
export function StateLabel({ label, tone, icon: Icon, className }: Appearance & { className?: string }): ReactNode {
  const quiet = tone === 'good' || tone === 'neutral';
  return (
    <span
      className={clsx(
        'inline-flex items-center gap-1.5 whitespace-nowrap',
        quiet ? 'text-muted' : ['font-medium', TONE_TEXT[tone]],
        className,
      )}
    >
      <Icon aria-hidden className={clsx('size-3.5', TONE_TEXT[tone])} />
      {label}
    </span>
  );
}

interface StatusProps {
  status: AnyStatus;
  /** Whether it is only the last known, and so loses its colour. Required, so that no page can forget it. */
  stale: boolean;
  className?: string;
}

export const lastKnown = ({ label }: Appearance): Appearance => ({
  label: `Was ${label.toLowerCase()}`,
  tone: 'neutral',
  icon: CircleDashed,
});

export function useStatusAppearance(status: AnyStatus, stale: boolean): Appearance {
  const appearance = STATUS_APPEARANCE[status];
  const isOld = (useIsOutdated() || stale) && status !== 'unknown';
  return isOld ? lastKnown(appearance) : appearance;
}

export function StatusBadge({ status, stale, className }: StatusProps): ReactNode {
  return <StateLabel {...useStatusAppearance(status, stale)} className={className} />;
}

/** For where there is no room for the word, which screen readers and a hover still get. */
export function StatusIcon({ status, stale, className }: StatusProps): ReactNode {
  const { label, tone, icon: Icon } = useStatusAppearance(status, stale);
  return (
    <span role="img" aria-label={label} title={label} className={clsx('inline-flex shrink-0', className)}>
      <Icon aria-hidden className={clsx('size-3.5', TONE_TEXT[tone])} />
    </span>
  );
}

interface TagProps {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}

export function Tag({ tone = 'neutral', icon: Icon, title, children }: TagProps): ReactNode {
  return (
    <span
      title={title}
      className={clsx(
        'inline-flex max-w-full items-center gap-1 rounded px-1.5 py-0.5 text-xs font-medium',
        TONE_FILL[tone],
        TONE_TEXT[tone],
      )}
    >
      {Icon && <Icon aria-hidden className="size-3" />}
      <span className="truncate">{children}</span>
    </span>
  );
}
