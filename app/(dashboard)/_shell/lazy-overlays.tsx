import { type ComponentType, type ReactNode, useEffect, useState } from 'react';
import { useStore } from '@/app/_data/store';
import { toast } from '@/app/_ui/toast';
import { closeOverlay, overlay } from './overlay-store';

/** Not `lazy`, whose failure while the server is lost would take the last known state off the screen. */
export function LazyOverlays(): ReactNode {
  const open = useStore(overlay) !== null;
  const [Overlays, setOverlays] = useState<ComponentType>();
  useEffect(() => {
    if (Overlays) return;
    const load = (): void =>
      void import('./overlays').then(
        (module) => setOverlays(() => module.Overlays),
        () => {
          if (!open) return;
          closeOverlay();
          toast('That could not be opened: the server did not answer, or has been upgraded.', 'warn');
        },
      );
    if (open) load();
    // The modifier comes down before the K, which gives the palette a head start.
    window.addEventListener('keydown', load, { once: true });
    return () => window.removeEventListener('keydown', load);
  }, [open, Overlays]);
  return Overlays && <Overlays />;
}
