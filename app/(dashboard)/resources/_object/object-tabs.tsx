import type { ReactNode } from 'react';
import { Page } from '@/app/_ui/panel';
import { type Tab, Tabs } from '@/app/_ui/tabs';
import type { ResourceDetail } from '@/lib/api/resource';
import { ObjectHistory } from '../../history/object-history';
import { evidenceTabs } from '../_evidence/evidence-tabs';
import { Conditions } from './conditions';
import { RelatedList } from './related-objects';

export function ObjectTabs({ detail }: { detail: ResourceDetail }): ReactNode {
  const { dependsOn, dependents, dependentCount, namespace } = detail;
  const tabs: Tab[] = [
    {
      id: 'status',
      label: 'Status',
      content: (
        <Page>
          <ObjectHistory target={detail} />
          <Conditions detail={detail} />
          <RelatedList title="Depends on" items={dependsOn} namespace={namespace} />
          <RelatedList title="Needed by" items={dependents} total={dependentCount} namespace={namespace} />
        </Page>
      ),
    },
    ...evidenceTabs(detail),
  ];
  return <Tabs label="About this object" tabs={tabs} />;
}
