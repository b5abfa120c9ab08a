import { Download } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { apiUrl } from '@/app/_data/url';
import { useApi } from '@/app/_data/use-api';
import { buttonClass } from '@/app/_ui/button';
import { CopyButton } from '@/app/_ui/copy';
import { RefLink } from '@/app/_ui/link';
import { Prose } from '@/app/_ui/message';
import { Page, Panel } from '@/app/_ui/panel';
import { Query } from '@/app/_ui/query-states';
import { StatusIcon } from '@/app/_ui/status';
import { Duration } from '@/app/_ui/time';
import type { Episode } from '@/lib/api/history-reports';
import { refKey } from '@/lib/flux/ref';
import { formatDuration } from '@/lib/formats/duration';
import { dateAndTime } from './axis-ticks';
import { LineTitle } from './feed-line-title';
import { ItemRows, TimeLink } from './history-row';
import type { Scope } from './params';
import { PeriodNote } from './recording-gaps';
import { ShowMore } from './show-more';

const FIRST_ROWS = 6;

interface PartProps<T> {
  title: string;
  part: { items: T[]; total: number };
  children(items: T[]): ReactNode;
}

function Part<T>({ title, part: { items, total }, children }: PartProps<T>): ReactNode {
  const [all, setAll] = useState(false);
  const shown = all ? items : items.slice(0, FIRST_ROWS);
  return (
    <Panel title={title} count={total} flush className={total === 0 ? 'text-muted *:border-b-0' : undefined}>
      {total > 0 && children(shown)}
      <ShowMore
        shown={shown.length}
        total={total}
        hint={all && 'Choose a shorter period for the others.'}
        onClick={() => setAll(true)}
      />
    </Panel>
  );
}

function Episodes({ items, to }: { items: Episode[]; to: string }): ReactNode {
  return (
    <ul className="divide-y">
      {items.map((episode) => {
        const { openedAt, closedAt, closedInGap, title, summary } = episode;
        const lasted = formatDuration((Date.parse(closedAt ?? to) - Date.parse(openedAt)) / 1000);
        return (
          <li key={refKey(episode) + episode.type + openedAt} className="flex flex-wrap gap-x-2 px-4 py-2">
            <StatusIcon status={closedAt ? 'ready' : 'failed'} className="mt-0.75" />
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
      })}
    </ul>
  );
}

export function HandoverSummary({ scope }: { scope: Scope }): ReactNode {
  const query = useApi(apiUrl('history/handover', scope.filter), { topic: 'history' });
  return (
    <Page>
      <Query query={query}>
        {(handover) => {
          const episodes = (items: Episode[]): ReactNode => <Episodes items={items} to={handover.to} />;
          return (
            <>
              <div className="flex flex-wrap items-center gap-2">
                <div className="min-w-0 flex-1 basis-96">
                  <PeriodNote period={handover} />
                </div>
                <CopyButton variant="primary" text={handover.markdown}>
                  Copy as Markdown
                </CopyButton>
                <a
                  download="headway-handover.json"
                  href={apiUrl('history/handover', scope.filter)}
                  aria-label="Export as JSON"
                  className={buttonClass({})}
                >
                  <Download aria-hidden className="size-3.5" />
                  JSON
                </a>
              </div>
              <Part title="Incidents still open" part={handover.stillOpen}>
                {episodes}
              </Part>
              <Part title="Incidents opened" part={handover.opened}>
                {episodes}
              </Part>
              <Part title="Incidents closed" part={handover.closed}>
                {episodes}
              </Part>
              <Part title="Deliveries" part={handover.deliveries}>
                {(lines) => (
                  <ul className="divide-y">
                    {lines.map((line) => (
                      <li key={line.id} className="flex gap-4 px-4 py-2">
                        <LineTitle line={line} />
                        <TimeLink at={line.lastAt}>{dateAndTime(Date.parse(line.at))}</TimeLink>
                      </li>
                    ))}
                  </ul>
                )}
              </Part>
              <Part title="Still suspended" part={handover.stillSuspended}>
                {(items) => (
                  <ul className="divide-y">
                    {items.map((item) => (
                      <li key={refKey(item)} className="flex gap-2 px-4 py-2">
                        <StatusIcon status="suspended" className="mt-0.75" />
                        <p className="min-w-0 flex-1 wrap-anywhere">
                          <RefLink to={item} show={['kind', 'namespace', 'cluster']} />
                          {item.by && ` by ${item.by}`}
                          {item.reason && `: “${item.reason}”`}
                        </p>
                        <Duration since={item.at} className="text-muted text-xs/5" />
                      </li>
                    ))}
                  </ul>
                )}
              </Part>
              <Part title="Suspended or resumed" part={handover.suspensions}>
                {(items) => <ItemRows items={items} named />}
              </Part>
              <Part title="Actions" part={handover.actions}>
                {(items) => <ItemRows items={items} named />}
              </Part>
            </>
          );
        }}
      </Query>
    </Page>
  );
}
