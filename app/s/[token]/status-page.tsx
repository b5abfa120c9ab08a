'use client';

import { Unlink } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { StatusReport } from '@/app/_access/status-report';
import type { ApiUrl } from '@/app/_data/api-types';
import { ClockProvider } from '@/app/_data/clock';
import { ApiError, getApi } from '@/app/_data/request';
import { Notice } from '@/app/_ui/notice';
import { Empty } from '@/app/_ui/states';
import type { SharedStatus } from '@/lib/api/share';

const REFRESH_MS = 5000;

type Reach = 'fine' | 'lost' | 'gone';

/** It polls: the event stream lies behind sign-in. */
function useLiveStatus(url: ApiUrl<SharedStatus>, initial: SharedStatus): { status: SharedStatus; reach: Reach } {
  const [status, setStatus] = useState(initial);
  const [reach, setReach] = useState<Reach>('fine');
  const following = initial.mode === 'live' && reach !== 'gone';
  useEffect(() => {
    if (!following) return;
    const refresh = async (): Promise<void> => {
      if (document.hidden) return;
      try {
        setStatus(await getApi(url, REFRESH_MS));
        setReach('fine');
      } catch (error) {
        setReach(error instanceof ApiError && error.code === 'no-such-link' ? 'gone' : 'lost');
      }
    };
    const timer = setInterval(refresh, REFRESH_MS);
    document.addEventListener('visibilitychange', refresh);
    return () => {
      clearInterval(timer);
      document.removeEventListener('visibilitychange', refresh);
    };
  }, [url, following]);
  return { status, reach };
}

export function StatusPage({
  url,
  initial,
  now,
}: {
  url: ApiUrl<SharedStatus>;
  initial: SharedStatus;
  now: number;
}): ReactNode {
  const { status, reach } = useLiveStatus(url, initial);
  return (
    <ClockProvider now={now} at={status.mode === 'frozen' ? status.at : null}>
      <main className="mx-auto grid max-w-xl grid-cols-1 gap-3 p-4 sm:pt-10">
        {reach === 'lost' && (
          <div role="alert">
            <Notice tone="warn">
              Headway is not answering. What follows is the last known, and may be out of date.
            </Notice>
          </div>
        )}
        {reach === 'gone' ? (
          <Empty title="This link no longer works" icon={Unlink}>
            It has expired or was revoked.
          </Empty>
        ) : (
          <div className={reach === 'lost' ? 'grayscale' : undefined}>
            <StatusReport status={status} heading="h1" />
          </div>
        )}
      </main>
    </ClockProvider>
  );
}
