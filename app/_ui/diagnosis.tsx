import clsx from 'clsx';
import type { ReactNode } from 'react';
import type { Diagnosis } from '@/lib/api/diagnosis';
import { Command } from './copy';
import { Message, Prose } from './message';
import { ToneIcon } from './notice';
import { TONE_TEXT, type Tone } from './tone-classes';

export function Remedy({ remedy, commands }: Pick<Diagnosis, 'remedy' | 'commands'>): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-2">
      <p className="max-w-[100ch] text-pretty">
        <Prose>{remedy}</Prose>
      </p>
      {[...new Set(commands)].map((command) => (
        <Command key={command}>{command}</Command>
      ))}
    </div>
  );
}

interface DiagnosisProps {
  diagnosis: Pick<Diagnosis, 'title' | 'summary' | 'remedy' | 'commands'>;
  /** The controller's own words, as evidence. */
  message?: string | null;
  tone?: Tone;
  /** Buttons, under the remedy. */
  children?: ReactNode;
}

export function DiagnosisCard({ diagnosis, message, tone = 'bad', children }: DiagnosisProps): ReactNode {
  return (
    <div className="min-w-0 rounded-lg border bg-surface">
      <div className="grid grid-cols-1 gap-1.5 p-4">
        <p className={clsx('flex items-center gap-1.5 font-medium', TONE_TEXT[tone])}>
          <ToneIcon tone={tone} className="size-3.5" />
          {diagnosis.title}
        </p>
        <p className="max-w-[80ch] font-semibold text-base/6 wrap-anywhere">
          <Prose>{diagnosis.summary}</Prose>
        </p>
        {message && message !== diagnosis.summary && <Message className="mt-1 border-l-2 pl-3">{message}</Message>}
      </div>
      <div className="grid grid-cols-1 gap-2 border-t p-4">
        <p className="font-medium text-muted text-xs">What to do</p>
        <Remedy remedy={diagnosis.remedy} commands={diagnosis.commands} />
        {children && <div className="mt-1 flex flex-wrap gap-2 empty:hidden">{children}</div>}
      </div>
    </div>
  );
}
