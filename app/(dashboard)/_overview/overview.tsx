'use client';

import clsx from 'clsx';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { ShareButton } from '@/app/_access/share-button';
import { RolloutButton } from '@/app/_actions/buttons';
import { useAt } from '@/app/_data/clock';
import { apiUrl } from '@/app/_data/url';
import { useApi, useMeta } from '@/app/_data/use-api';
import { LEVEL_LOOK } from '@/app/_ui/level';
import { Prose } from '@/app/_ui/message';
import { Page } from '@/app/_ui/panel';
import { Query } from '@/app/_ui/states';
import { TONE_TEXT } from '@/app/_ui/tone';
import type { Verdict } from '@/lib/api/overview';
import { RecentChanges } from '../history/recent-changes';
import { ClusterStrip } from './cluster-strip';
import { Counts } from './counts';
import { NoKubeconfig, NothingVisible } from './first-run';
import { Incidents } from './incidents';
import { Lagging } from './lagging';
import { Pinned } from './pinned';
import { Leftovers, Stuck, Suspended, Warned } from './sections';
import { Wall } from './wall';

function VerdictLine({ verdict }: { verdict: Verdict }): ReactNode {
  const { icon: Icon, tone, label } = LEVEL_LOOK[verdict.level];
  return (
    <div aria-live="polite" className="flex gap-2.5">
      <Icon role="img" aria-label={label} className={clsx('mt-0.5 size-5 md:mt-1', TONE_TEXT[tone])} />
      <h1 className="min-w-0 text-pretty font-semibold text-base/6 tracking-tight wrap-anywhere md:text-xl/7">
        <Prose>{verdict.sentence}</Prose>
      </h1>
      <div data-chrome aria-live="off" className="-my-0.5 ml-auto flex items-start gap-2 pl-4 max-md:hidden">
        <RolloutButton />
        <ShareButton scope={{}} />
      </div>
    </div>
  );
}

export function OverviewView(): ReactNode {
  const at = useAt();
  const wall = useSearchParams().get('wall') === 'true';
  // Heartbeats, and a suspension that grows old, change the answer without an event.
  const query = useApi(apiUrl('overview', { at }), { everyMs: at ? undefined : 15_000 });
  const unconfigured = useMeta()?.notices.find(({ code }) => code === 'no-kubeconfig');
  if (unconfigured) return <NoKubeconfig>{unconfigured.summary}</NoKubeconfig>;
  return (
    <Page>
      <Query query={query}>
        {(overview) => (
          <>
            <VerdictLine verdict={overview.verdict} />
            <ClusterStrip clusters={overview.clusters} />
            {overview.verdict.level === 'empty' && !at && <NothingVisible />}
            <Incidents {...overview.incidents} />
            <Lagging {...overview.lagging} />
            <Stuck {...overview.stuck} />
            <Leftovers {...overview.leftovers} />
            <Suspended {...overview.suspended} />
            <Warned {...overview.warned} />
            <Pinned />
            <RecentChanges />
            <Counts overview={overview} />
          </>
        )}
      </Query>
      {wall && <Wall />}
    </Page>
  );
}
