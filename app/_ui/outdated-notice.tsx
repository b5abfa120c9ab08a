'use client';

import { createContext, type ReactNode, use } from 'react';
import { useStore } from '../_data/store';
import { connection, isDisconnected } from '../_live/connection';
import { Notice } from './notice';

const IsOutdated = createContext(false);

/** Whether the answer being drawn could not be read again, which makes each status in it only the last known. */
export const useIsOutdated = (): boolean => use(IsOutdated);

/** `why` is set when a refresh failed. When the server is lost, the shell's banner replaces this notice. */
export function Outdated({ why, children }: { why: string | undefined; children: ReactNode }): ReactNode {
  const isLost = isDisconnected(useStore(connection));
  const isOutdated = useIsOutdated() || isLost || why !== undefined;
  return (
    <IsOutdated value={isOutdated}>
      {why !== undefined && !isLost && <Notice tone="warn">This may be out of date. {why}</Notice>}
      {children}
    </IsOutdated>
  );
}
