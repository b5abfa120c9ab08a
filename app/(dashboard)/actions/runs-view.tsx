'use client';

import { Rocket } from 'lucide-react';
import type { ReactNode } from 'react';
import { RolloutButton } from '@/app/_actions/action-buttons';
import { RunState } from '@/app/_actions/steps';
import { RUNS_URL } from '@/app/_data/prefetched-urls';
import { useApi } from '@/app/_data/use-api';
import { Empty } from '@/app/_ui/covers';
import { Link } from '@/app/_ui/link';
import { Page, Panel, Rows } from '@/app/_ui/panel';
import { Query } from '@/app/_ui/query-states';
import { RelativeTime } from '@/app/_ui/time';
import type { RunSummary } from '@/lib/api/action';

const NO_RUNS = (
  <Empty title="No actions to show" icon={Rocket} covers="Actions on objects that you may not see are not listed.">
    A rollout fetches a commit, applies it and checks its Pods, one cluster after the other.
  </Empty>
);

function RunRow({ run }: { run: RunSummary }): ReactNode {
  return (
    <li data-row className="grid grid-cols-1 gap-x-4 gap-y-0.5 px-4 py-2.5 md:grid-cols-[7rem_minmax(0,1fr)_auto]">
      <span>
        <RunState run={run} />
      </span>
      <div className="min-w-0">
        <Link href={`/actions/${run.id}`} className="link font-medium wrap-anywhere">
          {run.title}
        </Link>
        {run.message && <p className="line-clamp-2 text-muted wrap-anywhere">{run.message}</p>}
      </div>
      <span className="text-muted wrap-anywhere">
        {run.who}, <RelativeTime time={run.startedAt} />
      </span>
    </li>
  );
}

export function RunsView(): ReactNode {
  const query = useApi(RUNS_URL, { topic: 'actions' });
  return (
    <Page
      title="Actions"
      description="The last 200 reconciles, suspensions and rollouts, with what Flux did."
      actions={<RolloutButton variant="primary" />}
    >
      <Panel flush>
        <Query query={query}>
          {({ items }) => (
            <Rows items={items} empty={NO_RUNS}>
              {(run) => <RunRow key={run.id} run={run} />}
            </Rows>
          )}
        </Query>
      </Panel>
    </Page>
  );
}
