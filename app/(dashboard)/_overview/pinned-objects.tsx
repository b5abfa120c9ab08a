import { PinOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAt } from '@/app/_data/clock';
import { pins, togglePin } from '@/app/_data/pinned-objects';
import { useStore } from '@/app/_data/store';
import { resourceUrl } from '@/app/_data/url';
import { useApi } from '@/app/_data/use-api';
import { IconButton } from '@/app/_ui/button';
import { LagTag } from '@/app/_ui/lag-tag';
import { RefLink } from '@/app/_ui/link';
import { RowsPanel } from '@/app/_ui/panel';
import { Revision } from '@/app/_ui/revision';
import { StatusBadge } from '@/app/_ui/status';
import type { Ref } from '@/lib/api/ref';
import { refKey } from '@/lib/flux/ref';

function PinRow({ pin }: { pin: Ref }): ReactNode {
  const { data, error } = useApi(resourceUrl(pin, useAt()));
  const gone = error?.status === 404;
  const resource = gone ? undefined : data;
  return (
    <li data-row className="flex items-center gap-3 py-1.5 pr-2 pl-4">
      <StatusBadge
        status={gone ? 'missing' : (data?.status ?? 'unknown')}
        stale={resource !== undefined && (resource.stale || error !== null)}
        className="w-24"
      />
      <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3 gap-y-1">
        <RefLink to={pin} show={['kind', 'cluster']} plain={gone} className="mr-auto py-0.5" />
        {resource && <LagTag lag={resource.lag} />}
        {resource && <Revision value={resource.revision} plain />}
      </div>
      <IconButton icon={PinOff} label={`Unpin ${pin.name}`} onClick={() => togglePin(pin)} />
    </li>
  );
}

export function Pinned(): ReactNode {
  return (
    <RowsPanel title="Pinned" items={useStore(pins)}>
      {(pin) => <PinRow key={refKey(pin)} pin={pin} />}
    </RowsPanel>
  );
}
