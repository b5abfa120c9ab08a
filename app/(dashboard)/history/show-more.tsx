import type { ReactNode } from 'react';
import { Button } from '@/app/_ui/button';

interface ShowMoreProps {
  shown: number;
  total: number;
  /** Takes the button's place once no more rows can be shown. */
  hint: string | false;
  onClick(): void;
}

export function ShowMore({ shown, total, hint, onClick }: ShowMoreProps): ReactNode {
  if (total <= shown) return null;
  return (
    <p className="flex items-center gap-2 border-t px-4 py-2 text-muted text-xs">
      {shown.toLocaleString('en')} of {total.toLocaleString('en')}
      {hint ? (
        `. ${hint}`
      ) : (
        <Button size="sm" onClick={onClick}>
          Show more
        </Button>
      )}
    </p>
  );
}
