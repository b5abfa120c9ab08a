'use client';

import type { ReactNode } from 'react';
import { useAt } from '@/app/_data/clock';
import { resourceHref } from '@/app/_data/href';
import { resourceUrl } from '@/app/_data/url';
import { useApi } from '@/app/_data/use-api';
import { ButtonLink } from '@/app/_ui/button';
import { Page } from '@/app/_ui/panel';
import { Query } from '@/app/_ui/query-states';
import type { Ref } from '@/lib/api/ref';
import { ObjectFacts, ObjectRevisions } from './object-facts';
import { ObjectHeader } from './object-header';
import { ObjectMissing } from './object-missing';
import { ObjectProblems } from './object-problems';
import { ObjectTabs } from './object-tabs';
import { Chain, RelatedList } from './related-objects';

export function ObjectView({ target }: { target: Ref }): ReactNode {
  const at = useAt();
  const query = useApi(resourceUrl(target, at));
  if (query.error?.status === 404) return <ObjectMissing target={target} />;
  return (
    <Page>
      <Query query={query}>
        {(detail) => (
          <>
            <ObjectHeader detail={detail} />
            <div className="grid grid-cols-1 items-start gap-4 md:gap-5 lg:grid-cols-[minmax(0,1fr)_23rem]">
              <Page>
                <ObjectProblems detail={detail} />
                <Chain detail={detail} />
                <ObjectTabs detail={detail} />
              </Page>
              <Page>
                <ObjectRevisions detail={detail} />
                <RelatedList
                  title="On other clusters"
                  items={detail.siblings}
                  byCluster
                  actions={
                    !at && (
                      <ButtonLink
                        variant="ghost"
                        size="sm"
                        className="-mr-2"
                        href={resourceHref(detail, { tab: 'compare' })}
                        scroll={false}
                      >
                        Compare
                      </ButtonLink>
                    )
                  }
                />
                <ObjectFacts detail={detail} />
              </Page>
            </div>
          </>
        )}
      </Query>
    </Page>
  );
}
