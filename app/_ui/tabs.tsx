'use client';

import { useQueryState } from 'nuqs';
import { Tabs as Radix } from 'radix-ui';
import type { ReactNode } from 'react';

export interface Tab {
  id: string;
  label: string;
  count?: number | null;
  /** Mounted only while its tab is chosen. */
  content: ReactNode;
}

const TAB =
  'flex h-10 items-center gap-1.5 whitespace-nowrap border-transparent border-b-2 px-3 font-medium text-muted -outline-offset-2 hover:text-ink aria-selected:border-ink aria-selected:text-ink';

/** The chosen tab is in the URL, under `tab`; the first is the default. */
export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }): ReactNode {
  const [chosen, choose] = useQueryState('tab', { defaultValue: tabs[0]?.id ?? '' });
  const current = tabs.find((tab) => tab.id === chosen) ?? tabs[0];
  return (
    <Radix.Root value={current?.id} onValueChange={choose} className="min-w-0">
      <Radix.List aria-label={label} className="flex overflow-x-auto shadow-[inset_0_-1px_var(--color-line)]">
        {tabs.map((tab) => (
          <Radix.Trigger key={tab.id} value={tab.id} className={TAB}>
            {tab.label}
            {typeof tab.count === 'number' && <span className="text-muted text-xs tabular-nums">{tab.count}</span>}
          </Radix.Trigger>
        ))}
      </Radix.List>
      <Radix.Content key={current?.id} value={current?.id ?? ''} tabIndex={undefined} className="pt-4">
        {current?.content}
      </Radix.Content>
    </Radix.Root>
  );
}
