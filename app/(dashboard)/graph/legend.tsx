import type { ReactNode } from 'react';
import { EDGE_DASHES } from './edge-dashes';

export function Legend({ drawn, total }: { drawn: number; total: number }): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-x-2.5 gap-y-1 border-t px-2.5 md:gap-x-4 py-2 text-muted text-xs">
      <p className="tabular-nums">
        {drawn < total && `${drawn.toLocaleString('en')} of `}
        {total.toLocaleString('en')} drawn
      </p>
      {Object.entries(EDGE_DASHES).map(([type, dashes]) => (
        <span
          key={type}
          className="flex items-center gap-1.5"
          title={type === 'dependsOn' ? undefined : 'Left out where a longer path implies it.'}
        >
          <svg aria-hidden="true" className="h-0.5 w-3 md:w-6">
            <path d="M0 1H24" stroke="currentColor" strokeDasharray={dashes} />
          </svg>
          {type}
        </span>
      ))}
      <p id="graph-keys" className="ml-auto max-lg:hidden">
        Arrows select · Enter focuses · Space unfolds · Shift+arrows pan · + − 0 zoom
      </p>
    </div>
  );
}
