'use client';

import { SearchX, X } from 'lucide-react';
import { useQueryStates } from 'nuqs';
import { type ReactNode, useMemo } from 'react';
import { BulkActions } from '@/app/_actions/action-buttons';
import { removalHref } from '@/app/_data/href';
import { withQuery } from '@/app/_data/url';
import { useApi } from '@/app/_data/use-api';
import { Button, ButtonLink } from '@/app/_ui/button';
import { Segmented } from '@/app/_ui/form';
import { Notice } from '@/app/_ui/notice';
import { Page, Panel } from '@/app/_ui/panel';
import { Empty } from '@/app/_ui/query-states';
import { CoverageNotice } from './coverage-notice';
import { FilterBar } from './filter-bar';
import { columnsOf, FILTERS, facetsUrl, isFiltered, listUrl, NO_FILTERS, sideBySideUrl } from './filters';
import { ListTable } from './list-table';
import { type Selection, useSelection } from './selection';
import { SideBySide } from './side-by-side';

const VIEWS = [
  { value: 'list', label: 'List' },
  { value: 'clusters', label: 'Side by side' },
] as const;

function SelectionBar({ selection: { refs, set } }: { selection: Selection }): ReactNode {
  if (refs.length === 0) return null;
  return (
    <section
      aria-label="Selection"
      className="fixed inset-x-3 bottom-18 z-20 mx-auto flex w-fit flex-wrap items-center justify-center gap-2 rounded-xl border bg-surface p-2 shadow-float lg:bottom-6"
    >
      <span className="px-2 font-medium tabular-nums">{refs.length} selected</span>
      <BulkActions refs={refs} />
      <ButtonLink variant="ghost" href={removalHref(refs)}>
        Preview removal
      </ButtonLink>
      <Button variant="ghost" icon={X} aria-label="Clear selection" onClick={() => set(refs, false)} />
    </section>
  );
}

export function ResourcesView(): ReactNode {
  const [filters, setFilters] = useQueryStates(FILTERS);
  const selection = useSelection();
  const facets = useApi(facetsUrl(filters), { lowPriority: true }).data;
  const columns = useMemo(() => columnsOf(filters, facets?.clusters ?? []), [filters, facets?.clusters]);
  const comparable = filters.cluster.length || (facets?.clusters.length ?? 0);

  const empty = isFiltered(filters) ? (
    <Empty
      icon={SearchX}
      title="Nothing matches"
      action={
        <>
          <Button onClick={() => setFilters(NO_FILTERS)}>Clear filters</Button>
          {filters.q && (
            <ButtonLink href={withQuery('/origin', { name: filters.q.trim() })}>Look among workloads</ButtonLink>
          )}
        </>
      }
    >
      No Flux object that you may see matches these filters.
    </Empty>
  ) : (
    <Empty title="No Flux objects to show" action={<ButtonLink href="/clusters">See what is covered</ButtonLink>}>
      The clusters hold none, have not been read yet, or you may not list them.
    </Empty>
  );

  return (
    <Page
      title="Resources"
      actions={
        <Segmented label="View" value={filters.view} options={VIEWS} onChange={(view) => setFilters({ view })} />
      }
    >
      <FilterBar filters={filters} facets={facets} onChange={setFilters} />
      {!filters.at && <CoverageNotice clusters={filters.cluster} />}
      {filters.view === 'clusters' && comparable > columns.length && (
        <Notice>
          {columns.length} of {comparable} clusters fit side by side. Choose which with the Cluster filter.
        </Notice>
      )}
      <Panel flush>
        {filters.view === 'list' ? (
          <ListTable urlAt={(offset) => listUrl(filters, offset)} {...{ selection, empty }} />
        ) : (
          <SideBySide urlAt={(offset) => sideBySideUrl(filters, columns, offset)} {...{ columns, empty }} />
        )}
      </Panel>
      {!filters.at && <SelectionBar selection={selection} />}
    </Page>
  );
}
