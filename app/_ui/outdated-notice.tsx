'use client';

import type { ReactNode } from 'react';
import { useStore } from '../_data/store';
import { connection, isDisconnected } from '../_live/connection';
import { Notice } from './notice';

/** For an answer that could not be read again. When the server is lost, the shell's banner replaces this notice. */
export function Outdated({ children }: { children: string }): ReactNode {
  return !isDisconnected(useStore(connection)) && <Notice tone="warn">This may be out of date. {children}</Notice>;
}
