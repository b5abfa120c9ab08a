'use client';

import { useQueryClient } from '@tanstack/react-query';
import clsx from 'clsx';
import { type ReactNode, useEffect } from 'react';
import { RequireAccess } from '@/app/_access/require-access';
import { ActionHost } from '@/app/_actions/open-action';
import { useStore } from '@/app/_data/store';
import { connection, isCutOff, stayCurrent } from '@/app/_live/connection';
import { createRefresher } from '@/app/_live/refresher';
import { Banners, Notices } from './banners';
import { LazyOverlays } from './lazy-overlays';
import { BottomBar, TopBar } from './navigation';
import { useShortcuts } from './shortcuts';
import { TabState } from './tab-state';
import { UrlState } from './url-state';

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const client = useQueryClient();
  const cutOff = isCutOff(useStore(connection));
  useEffect(() => stayCurrent(createRefresher(client, () => document.hidden)), [client]);
  useShortcuts();
  return (
    <>
      <TabState />
      <div className="sticky top-0 z-30">
        <TopBar />
        <Banners />
      </div>
      {/* Without the server, green is only a memory, so it turns grey. */}
      <main
        id="content"
        className={clsx('mx-auto max-w-7xl px-4 pt-4 pb-24 md:px-6 md:pt-6 lg:pb-10', cutOff && 'cut-off')}
      >
        <Notices />
        <RequireAccess>
          <UrlState>{children}</UrlState>
        </RequireAccess>
      </main>
      <BottomBar />
      <ActionHost />
      <LazyOverlays />
    </>
  );
}
