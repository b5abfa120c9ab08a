import { parseAsInteger, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { apiUrl, RESOURCE } from '@/app/_data/url';
import { Empty } from '@/app/_ui/covers';
import { Message } from '@/app/_ui/message';
import { Rows } from '@/app/_ui/panel';
import { type AnyStatus, StateLabel, useStatusAppearance } from '@/app/_ui/status';
import { RelativeTime } from '@/app/_ui/time';
import type { Covered } from '@/lib/api/covers';
import type { HelmHistory, HelmRevision } from '@/lib/api/evidence';
import { EvidencePanel, type PanelProps, useEvidence } from './evidence-panel';
import { HelmComparison } from './helm-comparison';

const APPEARANCE: Record<string, AnyStatus> = {
  deployed: 'ready',
  failed: 'failed',
  superseded: 'deleted',
  uninstalled: 'deleted',
  unknown: 'unknown',
};

function Release({
  version,
  status,
  chartVersion,
  appVersion,
  at,
  description,
  stale,
}: HelmRevision & { stale: boolean }): ReactNode {
  return (
    <li className="grid grid-cols-1 gap-0.5 px-4 py-2">
      <div className="flex flex-wrap items-center gap-x-3">
        <span className="min-w-6 font-medium tabular-nums">v{version}</span>
        <StateLabel
          {...useStatusAppearance(APPEARANCE[status] ?? 'reconciling', stale)}
          label={status}
          className="min-w-28 capitalize"
        />
        <span className="font-mono text-xs wrap-anywhere">
          chart {chartVersion}
          {appVersion && <span className="text-muted">, app {appVersion}</span>}
        </span>
        <RelativeTime time={at} className="ml-auto text-muted" />
      </div>
      {description && <Message>{description}</Message>}
    </li>
  );
}

export function HelmPanels({ detail }: PanelProps): ReactNode {
  const query = useEvidence(apiUrl(`${RESOURCE}/helm-history`, detail));
  const [chosen, choose] = useQueryStates({ from: parseAsInteger, to: parseAsInteger });
  const versions = (query.data?.items ?? []).filter(({ stored }) => stored).map(({ version }) => version);
  const to = chosen.to ?? versions[0];
  const from = chosen.from ?? versions.find((version) => to !== undefined && version < to) ?? 0;
  return (
    <>
      <EvidencePanel<Covered<HelmHistory>> title="Helm history" query={query}>
        {({ items, covers }) => (
          <Rows items={items} empty={<Empty title="No release yet" covers={covers} />}>
            {(item) => <Release key={item.version} {...item} stale={detail.stale} />}
          </Rows>
        )}
      </EvidencePanel>
      {to !== undefined && versions.length > 0 && (
        <HelmComparison detail={detail} versions={versions} from={from} to={to} choose={choose} />
      )}
    </>
  );
}
