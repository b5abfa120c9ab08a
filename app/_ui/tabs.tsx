'use client';

import clsx from 'clsx';
import { useQueryState } from 'nuqs';
import { type KeyboardEvent, type ReactNode, useId } from 'react';

export interface Tab {
  id: string;
  label: string;
  count?: number | null;
  /** Mounted only while its tab is chosen. */
  content: ReactNode;
}

/** The chosen tab is in the URL, under `tab`; the first is the default. */
export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }): ReactNode {
  const [chosen, choose] = useQueryState('tab', { defaultValue: tabs[0]?.id ?? '' });
  const id = useId();
  const current = tabs.find((tab) => tab.id === chosen) ?? tabs[0];
  const move = (event: KeyboardEvent, index: number): void => {
    const target = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
    const next = target === undefined ? undefined : tabs.at(target % tabs.length);
    if (!next) return;
    event.preventDefault();
    void choose(next.id);
    document.getElementById(id + next.id)?.focus();
  };
  return (
    <div className="min-w-0">
      <div role="tablist" aria-label={label} className="flex overflow-x-auto shadow-[inset_0_-1px_var(--color-line)]">
        {tabs.map((tab, index) => (
          <button
            key={tab.id}
            id={id + tab.id}
            type="button"
            role="tab"
            aria-selected={tab === current}
            aria-controls={id}
            tabIndex={tab === current ? 0 : -1}
            onClick={() => choose(tab.id)}
            onKeyDown={(event) => move(event, index)}
            className={clsx(
              'flex h-10 items-center gap-1.5 whitespace-nowrap border-b-2 px-3 font-medium -outline-offset-2',
              tab === current ? 'border-ink' : 'border-transparent text-muted hover:text-ink',
            )}
          >
            {tab.label}
            {typeof tab.count === 'number' && <span className="text-muted text-xs tabular-nums">{tab.count}</span>}
          </button>
        ))}
      </div>
      <div key={current?.id} id={id} role="tabpanel" aria-labelledby={id + current?.id} className="pt-4">
        {current?.content}
      </div>
    </div>
  );
}
