import { type ComponentType, type ReactNode, useEffect, useState } from 'react';
import { toast } from '@/app/_ui/toast';
import { closeOverlay } from './overlay';

const load = (): Promise<ComponentType> => import('./palette').then((module) => module.Palette);

/** Not `lazy`, whose failure while the server is lost would take the last known state off the screen. */
export function LazyPalette({ open }: { open: boolean }): ReactNode {
  const [Palette, setPalette] = useState<ComponentType>();
  useEffect(() => {
    if (Palette) return;
    const loadPalette = (): void =>
      void load().then(
        (loaded) => setPalette(() => loaded),
        () => {
          if (!open) return;
          closeOverlay();
          toast('Search could not be loaded: the server did not answer, or has been upgraded.', 'warn');
        },
      );
    if (open) loadPalette();
    // The modifier comes down before the K, which is time enough to lose none of what is typed next.
    window.addEventListener('keydown', loadPalette, { once: true });
    return () => window.removeEventListener('keydown', loadPalette);
  }, [open, Palette]);
  return open && Palette && <Palette />;
}
