import { Download } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { apiUrl } from '@/app/_data/url';
import { useApi } from '@/app/_data/use-api';
import { ButtonAnchor } from '@/app/_ui/button';
import { CopyButton } from '@/app/_ui/copy';
import { RefLink } from '@/app/_ui/link';
import { Prose } from '@/app/_ui/message';
import { Panel, Rows } from '@/app/_ui/panel';
import { Query } from '@/app/_ui/query-states';
import { StatusIcon } from '@/app/_ui/status';
import { Duration } from '@/app/_ui/time';
import type { Episode } from '@/lib/api/history-reports';
import { refKey } from '@/lib/flux/ref';
import { formatDuration } from '@/lib/formats/duration';
import { dateAndTime } from './axis-ticks';
import { LineTitle } from './feed-line-title';
import { namedRow, TimeLink } from './history-row';
import type { Scope } from './params';
import { PeriodNote } from './recording-gaps';
import { ShowMore } from './show-more';

const FIRST_ROWS = 6;
const EPISODES = [
  ['stillOpen', 'Incidents still open'],
  ['opened', 'Incidents opened'],
  ['closed', 'Incidents closed'],
] as const;

interface PartProps<T> {
  title: string;
  part: { items: T[]; total: number };
  children(item: T): ReactNode;
}

function Part<T>({ title, part: { items, total }, children }: PartProps<T>): ReactNode {
  const [all, setAll] = useState(false);
  const shown = all ? items : items.slice(0, FIRST_ROWS);
  return (
    <Panel title={title} count={total} flush className={total === 0 ? 'text-muted *:border-b-0' : undefined}>
      <Rows items={shown}>{children}</Rows>
      <ShowMore
        shown={shown.length}
        total={total}
        hint={all && 'Choose a shorter period for the others.'}
        onClick={() => setAll(true)}
      />
    </Panel>
  );
}

function episodeRow(episode: Episode, to: string): ReactNode {
  const { openedAt, closedAt, closedInGap, title, summary } = episode;
  const lasted = formatDuration((Date.parse(closedAt ?? to) - Date.parse(openedAt)) / 1000);
  return (
    <li key={refKey(episode) + episode.type + openedAt} className="flex flex-wrap gap-x-2 px-4 py-2">
      <StatusIcon status={closedAt ? 'ready' : 'failed'} stale={false} className="mt-0.75" />
      <div className="min-w-0 flex-1 basis-64">
        <RefLink to={episode} show={['kind', 'namespace', 'cluster']} />
        <p className="text-muted wrap-anywhere">{summary && !closedAt ? <Prose>{summary}</Prose> : title}</p>
      </div>
      <p className="flex gap-3 text-xs/5 tabular-nums max-md:pl-5.5">
        {closedAt ? `lasted ${closedInGap ? 'at most ' : ''}${lasted}` : `open for ${lasted}`}
        <TimeLink at={openedAt}>{dateAndTime(Date.parse(openedAt))}</TimeLink>
      </p>
    </li>
  );
}

export function HandoverSummary({ scope }: { scope: Scope }): ReactNode {
  const query = useApi(apiUrl('history/handover', scope.filter), { topic: 'history' });
  return (
    <Query query={query}>
      {(handover) => (
        <>
          <div className="flex flex-wrap items-center gap-2">
            <div className="min-w-0 flex-1 basis-96">
              <PeriodNote period={handover} />
            </div>
            <CopyButton variant="primary" text={handover.markdown}>
              Copy as Markdown
            </CopyButton>
            <ButtonAnchor
              download="headway-handover.json"
              href={apiUrl('history/handover', scope.filter)}
              aria-label="Export as JSON"
              icon={Download}
            >
              JSON
            </ButtonAnchor>
          </div>
          {EPISODES.map(([part, title]) => (
            <Part key={part} title={title} part={handover[part]}>
              {(episode) => episodeRow(episode, handover.to)}
            </Part>
          ))}
          <Part title="Deliveries" part={handover.deliveries}>
            {(line) => (
              <li key={line.id} className="flex gap-4 px-4 py-2">
                <LineTitle line={line} />
                <TimeLink at={line.lastAt}>{dateAndTime(Date.parse(line.at))}</TimeLink>
              </li>
            )}
          </Part>
          <Part title="Still suspended" part={handover.stillSuspended}>
            {(item) => (
              <li key={refKey(item)} className="flex gap-2 px-4 py-2">
                <StatusIcon status="suspended" stale={false} className="mt-0.75" />
                <p className="min-w-0 flex-1 wrap-anywhere">
                  <RefLink to={item} show={['kind', 'namespace', 'cluster']} />
                  {item.by && ` by ${item.by}`}
                  {item.reason && `: “${item.reason}”`}
                </p>
                <Duration since={item.at} className="text-muted text-xs/5" />
              </li>
            )}
          </Part>
          <Part title="Suspended or resumed" part={handover.suspensions}>
            {namedRow}
          </Part>
          <Part title="Actions" part={handover.actions}>
            {namedRow}
          </Part>
        </>
      )}
    </Query>
  );
}
