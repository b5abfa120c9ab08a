import type { ReactNode } from 'react';
import type { ApiUrl } from '@/app/_data/api-types';
import { apiUrl, RESOURCE } from '@/app/_data/url';
import { Empty } from '@/app/_ui/covers';
import { Message } from '@/app/_ui/message';
import { ToneIcon } from '@/app/_ui/notice';
import { Rows } from '@/app/_ui/panel';
import { RelativeTime } from '@/app/_ui/time';
import type { Events } from '@/lib/api/evidence';
import { EvidencePanel, type PanelProps, useEvidence } from './evidence-panel';

export function EventList({ title, url }: { title: string; url: ApiUrl<Events> }): ReactNode {
  return (
    <EvidencePanel title={title} query={useEvidence(url)}>
      {({ items }) => (
        <Rows items={items} empty={<Empty title="No recent events" covers="Kubernetes keeps events for an hour." />}>
          {({ at, type, reason, message, count }, index) => (
            <li key={index} className="grid grid-cols-1 gap-0.5 px-4 py-2">
              <div className="flex flex-wrap items-center gap-x-1.5">
                <ToneIcon tone={type === 'Normal' ? 'neutral' : 'warn'} className="size-3.5" />
                {type !== 'Normal' && <span className="font-medium text-warn">{type}</span>}
                <span className="font-medium wrap-anywhere">{reason}</span>
                {count > 1 && <span className="text-muted tabular-nums">×{count}</span>}
                <RelativeTime time={at} className="ml-auto text-muted" />
              </div>
              <Message>{message}</Message>
            </li>
          )}
        </Rows>
      )}
    </EvidencePanel>
  );
}

export function EventsPanel({ detail }: PanelProps): ReactNode {
  return <EventList title="Events" url={apiUrl(`${RESOURCE}/events`, detail)} />;
}
