import { createStore } from '@/app/_data/store';
import type { Ref } from '@/lib/api/ref';

export const overlay = createStore<'palette' | 'menu' | 'help' | null>(null);

export const closeOverlay = (): void => overlay.set(null);

/** An action chosen in the palette, which waits to be confirmed. */
export const askedAction = createStore<{ action: 'reconcile' | 'suspend' | 'resume'; target: Ref } | null>(null);
