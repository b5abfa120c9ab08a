'use client';

import { ListOrdered } from 'lucide-react';
import { parseAsNativeArrayOf, parseAsString, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { useAt } from '@/app/_data/clock';
import { apiUrl } from '@/app/_data/url';
import { useApi } from '@/app/_data/use-api';
import { Link } from '@/app/_ui/link';
import { Page } from '@/app/_ui/panel';
import { CenteredMessage, Query } from '@/app/_ui/query-states';
import { Preview } from './prune-preview';
import { TargetPicker } from './target-picker';

export function RemovalView(): ReactNode {
  const [target, setTarget] = useQueryState('target', parseAsNativeArrayOf(parseAsString));
  const at = useAt();
  const query = useApi(target.length > 0 ? apiUrl('removal', { target, at }) : null, {
    keepPrevious: false,
  });
  const above = (
    <Link href="/terminating" className="link">
      Terminating
    </Link>
  );
  return (
    <Page
      above={above}
      title="Removal preview"
      description="What would happen if these were removed. Nothing is changed."
    >
      <TargetPicker targets={[...new Set(target)]} onChange={setTarget} />
      {target.length > 0 ? (
        <Query query={query}>{(preview) => <Preview preview={preview} />}</Query>
      ) : (
        <CenteredMessage title="Choose what you mean to remove" icon={ListOrdered}>
          You will see what would be pruned or orphaned, what holds data, who still depends on it, and a safe order.
        </CenteredMessage>
      )}
    </Page>
  );
}
