import clsx from 'clsx';
import { CircleCheck, CircleX, History, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Warning } from '@/lib/api/cluster';
import { Prose } from './message';
import { TONE_FILL, TONE_TEXT, type Tone } from './tone-classes';

const ICONS: Record<Tone, LucideIcon> = {
  bad: CircleX,
  warn: TriangleAlert,
  good: CircleCheck,
  info: Info,
  past: History,
  neutral: Info,
};

export function ToneIcon({ tone, className }: { tone: Tone; className: string }): ReactNode {
  const Icon = ICONS[tone];
  return <Icon aria-hidden className={clsx(TONE_TEXT[tone], className)} />;
}

interface NoticeProps {
  tone?: Tone;
  actions?: ReactNode;
  children: ReactNode;
}

/** A caveat about what is on screen: cut short, stale, not covered. */
export function Notice({ tone = 'neutral', actions, children }: NoticeProps): ReactNode {
  return (
    <div className={clsx('flex flex-wrap items-center gap-x-4 gap-y-2 rounded-lg px-3 py-2', TONE_FILL[tone])}>
      <div className="flex min-w-0 flex-1 basis-56 gap-2">
        <ToneIcon tone={tone} className="mt-0.75 size-3.5" />
        <div className="min-w-0 wrap-anywhere">{children}</div>
      </div>
      {actions}
    </div>
  );
}

export function WarningNotices({ warnings }: { warnings: Warning[] }): ReactNode {
  return warnings.map(({ code, summary }) => (
    <Notice key={code + summary} tone="warn">
      <Prose>{summary}</Prose>
    </Notice>
  ));
}

/** Why what the user just asked for was refused. */
export const ErrorNotice = ({ error }: { error: Error | null }): ReactNode =>
  error && (
    <div role="alert" className="w-full">
      <Notice tone="bad">{error.message}</Notice>
    </div>
  );
