import { CircleQuestionMark, ClockAlert, ClockArrowDown } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Lag } from '@/lib/api/lag';
import { plural } from '@/lib/formats/plural';
import { Tag } from './status';

/** Whether an object is up to date, apart from its health. Nothing for an object that is current; quiet while its interval explains the lag. */
export function LagTag({ lag }: { lag: Lag | null }): ReactNode {
  if (!lag?.behind)
    return (
      lag?.reason === 'unknown' && (
        <Tag icon={CircleQuestionMark} title={lag.summary ?? undefined}>
          Lag unknown
        </Tag>
      )
    );
  const count = lag.commits ? `${lag.stale ? '≥ ' : ''}${plural(lag.commits, 'commit')} behind` : 'Behind';
  return (
    <Tag
      tone={lag.overdue ? 'warn' : 'neutral'}
      icon={lag.overdue ? ClockAlert : ClockArrowDown}
      title={lag.summary ?? undefined}
    >
      {count}
      {lag.overdue && <span className="sr-only">, overdue</span>}
    </Tag>
  );
}
