import type { ReactNode } from 'react';

/** Keys that are pressed one after another, parted by spaces. */
export function Keys({ children }: { children: string }): ReactNode {
  return (
    <span className="inline-flex shrink-0 gap-1">
      {children.split(' ').map((key, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a key may be pressed twice
        <kbd key={index} className="min-w-5 rounded border bg-sunken px-1 text-center font-sans text-muted text-xs/4.5">
          {key}
        </kbd>
      ))}
    </span>
  );
}
