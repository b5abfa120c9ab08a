'use client';

import dynamic from 'next/dynamic';
import type { ComponentType, ReactNode } from 'react';
import { useAt } from '@/app/_data/clock';
import { Notice } from '@/app/_ui/notice';
import { Page } from '@/app/_ui/panel';
import { Loading } from '@/app/_ui/query-states';
import type { Tab } from '@/app/_ui/tabs';
import type { ResourceDetail } from '@/lib/api/resource';
import { fluxKind } from '@/lib/flux/kinds';
import type { PanelProps } from './evidence-panel';

const loading = (): ReactNode => <Loading />;

const InventoryPanel = dynamic(() => import('./inventory').then((module) => module.InventoryPanel), { loading });
const EventsPanel = dynamic(() => import('./events').then((module) => module.EventsPanel), { loading });
const ControllerLog = dynamic(() => import('./controller-and-pod-logs').then((module) => module.ControllerLog), {
  loading,
});
const HelmPanels = dynamic(() => import('./helm').then((module) => module.HelmPanels), { loading });
const YamlPanel = dynamic(() => import('./yaml').then((module) => module.YamlPanel), { loading });
const SpecDiff = dynamic(() => import('./spec-diff').then((module) => module.SpecDiff), { loading });

function LiveOnly({ children }: { children: ReactNode }): ReactNode {
  const past = useAt() !== null;
  return (
    <Page>
      {past && <Notice tone="past">This tab reads the cluster as it is now, not as it was.</Notice>}
      {children}
    </Page>
  );
}

/** The tabs that read the cluster. Neither their code nor their data is loaded until one is chosen. */
export function evidenceTabs(detail: ResourceDetail): Tab[] {
  const { kind, inventorySize, siblings } = detail;
  const known = fluxKind(kind);
  const tab = (id: string, label: string, Content: ComponentType<PanelProps>, count?: number | null): Tab => ({
    id,
    label,
    count,
    content: (
      <LiveOnly>
        {/* Read again when the cluster is lost, and when it is back. */}
        <Content key={String(detail.stale)} detail={detail} />
      </LiveOnly>
    ),
  });
  return [
    (known?.role === 'applier' || inventorySize !== null) &&
      tab('inventory', 'Inventory', InventoryPanel, inventorySize),
    tab('events', 'Events', EventsPanel),
    Boolean(known?.controller) && tab('log', 'Log', ControllerLog),
    kind === 'HelmRelease' && tab('helm', 'Releases', HelmPanels),
    tab('yaml', 'YAML', YamlPanel),
    siblings.some(({ status }) => status !== 'missing') && tab('compare', 'Compare', SpecDiff),
  ].filter((each) => each !== false);
}
