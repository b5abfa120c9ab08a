'use client';

import type { ReactNode } from 'react';
import { useStore } from '../_data/store';
import { connection, isCutOff } from '../_live/connection';
import { Notice } from './notice';

/** For an answer that could not be read again. When the server is lost, the shell's banner speaks for them all. */
export function Outdated({ children }: { children: string }): ReactNode {
  return !isCutOff(useStore(connection)) && <Notice tone="warn">This may be out of date. {children}</Notice>;
}
