'use client';

import { createContext, type ReactNode, useContext, useEffect, useMemo, useSyncExternalStore } from 'react';

const TOLERATED_SKEW_MS = 30_000;

const ClockContext = createContext<{ renderedAt: number; at: string | null }>({ renderedAt: 0, at: null });

const listeners = new Set<() => void>();
let timer: ReturnType<typeof setInterval> | undefined;
let skew = 0;

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  timer ??= setInterval(() => {
    for (const each of listeners) each();
  }, 1000);
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0) return;
    clearInterval(timer);
    timer = undefined;
  };
}

interface ClockProps {
  /** The server's time, which wins over a browser whose clock is wrong. */
  now: number;
  /** The past moment on show, if any. */
  at: string | null;
  children: ReactNode;
}

export function ClockProvider({ now, at, children }: ClockProps): ReactNode {
  useEffect(() => {
    const difference = now - Date.now();
    skew = Math.abs(difference) > TOLERATED_SKEW_MS ? difference : 0;
  }, [now]);
  const value = useMemo(() => ({ renderedAt: now, at }), [now, at]);
  return <ClockContext value={value}>{children}</ClockContext>;
}

/** The `?at=` moment while travelling in time, else null. */
export const useAt = (): string | null => useContext(ClockContext).at;

/** A value that follows the clock, and renders again only when it changes. In the past, the clock stands still. */
export function useClock<T extends string | number | boolean>(derive: (now: number) => T): T {
  const { renderedAt, at } = useContext(ClockContext);
  const past = at ? Date.parse(at) : Number.NaN;
  const read = (now: number): T => derive(Number.isNaN(past) ? now : past);
  return useSyncExternalStore(
    subscribe,
    () => read(Math.floor((Date.now() + skew) / 1000) * 1000),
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
