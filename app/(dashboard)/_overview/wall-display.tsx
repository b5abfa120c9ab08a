import { Maximize } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useClock, useHydrated } from '@/app/_data/clock';
import { ButtonLink, IconButton } from '@/app/_ui/button';

function useWakeLock(): void {
  useEffect(() => {
    let lock: Promise<WakeLockSentinel | undefined> | undefined;
    // The browser drops the lock whenever the tab is hidden.
    const hold = (): void => {
      if (!document.hidden) lock = navigator.wakeLock?.request('screen').catch(() => undefined);
    };
    hold();
    document.addEventListener('visibilitychange', hold);
    return () => {
      document.removeEventListener('visibilitychange', hold);
      void lock?.then((held) => held?.release());
    };
  }, []);
}

/** While this is on the page, globals.css enlarges it and hides the controls. The clock shows that it has not frozen. */
export function WallDisplay(): ReactNode {
  useWakeLock();
  const hydrated = useHydrated();
  const time = useClock((now) =>
    hydrated ? new Date(now).toLocaleTimeString('en-GB', { timeZoneName: 'short' }) : '',
  );
  return (
    <div data-wall className="fixed right-3 bottom-3 flex items-center gap-1 rounded-lg border bg-surface p-1 pl-3">
      <span className="text-muted tabular-nums">{time}</span>
      <IconButton
        icon={Maximize}
        label="Full screen"
        onClick={() => document.documentElement.requestFullscreen?.().catch(() => {})}
      />
      <ButtonLink href="/" variant="ghost" size="sm">
        Leave wall display
      </ButtonLink>
    </div>
  );
}
