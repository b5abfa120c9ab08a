import type { ReactNode } from 'react';
import { Message } from '@/app/_ui/message';
import { RowsPanel } from '@/app/_ui/panel';
import { Tag } from '@/app/_ui/status';
import { RelativeTime } from '@/app/_ui/time';
import type { ResourceDetail } from '@/lib/api/resource';

/** As the controller wrote them, without colour: True is good for one type and bad for another. */
export function Conditions({ detail }: { detail: ResourceDetail }): ReactNode {
  const { conditions, generation } = detail;
  const none = detail.static
    ? 'No controller reconciles this object, so it has none.'
    : 'Its controller has reported none.';
  return (
    <RowsPanel title="Conditions" items={conditions} empty={<p className="px-4 py-3 text-muted">{none}</p>}>
      {({ type, status, reason, message, lastTransitionTime, observedGeneration }) => (
        <li key={type} className="grid grid-cols-1 gap-1 px-4 py-3">
          <div className="flex flex-wrap items-center gap-x-2 gap-y-1 wrap-anywhere">
            <span className="font-medium">{type}</span>
            <Tag>{status}</Tag>
            <span className="text-muted">{reason}</span>
            {observedGeneration !== null && observedGeneration < generation && (
              <Tag title={`The object is now at generation ${generation}.`}>Of generation {observedGeneration}</Tag>
            )}
            <RelativeTime time={lastTransitionTime} className="ml-auto text-muted text-xs" />
          </div>
          {message && <Message>{message}</Message>}
        </li>
      )}
    </RowsPanel>
  );
}
