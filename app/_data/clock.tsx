'use client';

import { createContext, type ReactNode, useContext, useMemo, useSyncExternalStore } from 'react';
import { serverNow } from './server-time';
import { createStore } from './store';

const ClockContext = createContext<{ renderedAt: number; at: string | null }>({ renderedAt: 0, at: null });

const seconds = createStore(0);
if (typeof window !== 'undefined') setInterval(() => seconds.set(seconds.get() + 1), 1000);

interface ClockProps {
  /** When the server rendered the page: hydration has to give the same text. */
  now: number;
  /** The past moment on show, if any. */
  at: string | null;
  children: ReactNode;
}

export function ClockProvider({ now, at, children }: ClockProps): ReactNode {
  const value = useMemo(() => ({ renderedAt: now, at }), [now, at]);
  return <ClockContext value={value}>{children}</ClockContext>;
}

/** The `?at=` moment while the past is shown, else null. */
export const useAt = (): string | null => useContext(ClockContext).at;

/** A value that follows the clock, and renders again only when it changes. In the past, the clock stands still. */
export function useClock<T extends string | number | boolean>(derive: (now: number) => T): T {
  const { renderedAt, at } = useContext(ClockContext);
  const past = at ? Date.parse(at) : Number.NaN;
  const read = (now: number): T => derive(Number.isNaN(past) ? now : past);
  return useSyncExternalStore(
    seconds.subscribe,
    () => read(Math.floor(serverNow() / 1000) * 1000),
    () => read(renderedAt),
  );
}

const never = (): (() => void) => () => {};

/** False on the server and during hydration, when the browser's zone and storage must not show. */
export const useHydrated = (): boolean =>
  useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
