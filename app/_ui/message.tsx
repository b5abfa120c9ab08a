'use client';

import clsx from 'clsx';
import { type ReactNode, useState } from 'react';

interface MessageProps {
  children: string;
  /** Characters shown while folded. */
  limit?: number;
  className?: string;
}

/** A controller's own words, folded when long. */
export function Message({ children: text, limit = 280, className }: MessageProps): ReactNode {
  const [open, setOpen] = useState(false);
  const head = text.slice(0, limit).split('\n').slice(0, 4).join('\n');
  const folds = text.length - head.length > 40;
  return (
    <div className={clsx('whitespace-pre-wrap font-mono text-xs/5 text-muted wrap-anywhere', className)}>
      {folds && !open ? `${head}…` : text}{' '}
      {folds && (
        <button type="button" aria-expanded={open} onClick={() => setOpen(!open)} className="link font-sans text-ink">
          {open ? 'Show less' : 'Show all'}
        </button>
      )}
    </div>
  );
}

/** A sentence of Headway's own, in which `backticks` mark code. */
export function Prose({ children }: { children: string }): ReactNode {
  return children.split(/`([^`\n]+)`/).map((part, index) =>
    index % 2 ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one string have no other identity
      <code key={index} className="rounded bg-sunken px-1 font-mono text-[0.9em] wrap-anywhere">
        {part}
      </code>
    ) : (
      part
    ),
  );
}
