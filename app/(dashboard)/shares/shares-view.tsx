'use client';

import { Link2, Radio, Snowflake } from 'lucide-react';
import type { ReactNode } from 'react';
import { RevocableList, RevocableRow } from '@/app/_access/revocable-row';
import { ShareButton } from '@/app/_access/share-button';
import { useMe } from '@/app/_access/use-me';
import { useApi } from '@/app/_data/use-api';
import { Notice } from '@/app/_ui/notice';
import { Page, PageHeader, Panel } from '@/app/_ui/panel';
import { Empty, Query } from '@/app/_ui/query-states';
import { Tag } from '@/app/_ui/status';
import type { Share } from '@/lib/api/share';
import { SHARES_URL } from './url';

function ShareRow({ share }: { share: Share }): ReactNode {
  const { title, mode, messages, note } = share;
  return (
    <RevocableRow
      path="shares/{id}"
      item={share}
      title={title}
      tags={
        <>
          {mode === 'live' ? (
            <Tag icon={Radio}>Live</Tag>
          ) : (
            <Tag tone="past" icon={Snowflake}>
              Frozen
            </Tag>
          )}
          {messages && <Tag tone="warn">Raw messages</Tag>}
        </>
      }
      consequence="Its page, badge and JSON stop working at once."
    >
      {note && <span>“{note}”</span>}
    </RevocableRow>
  );
}

export function SharesView(): ReactNode {
  const shares = useApi(SHARES_URL, { topic: 'access' });
  const off = useMe()?.maxShareSeconds === 0;
  return (
    <Page>
      <PageHeader
        title="Shared links"
        description="Status pages that open without sign-in. A link’s address is shown only when it is made."
        actions={<ShareButton scope={{}} />}
      />
      {off && <Notice>Status links are turned off on this server, so none of these opens.</Notice>}
      <Panel flush>
        <Query query={shares}>
          {({ items, total }) =>
            total === 0 ? (
              <Empty title="Nothing is shared" icon={Link2}>
                Press Share on the overview, a cluster, an object, an incident or a commit.
              </Empty>
            ) : (
              <RevocableList total={total}>
                {items.map((share) => (
                  <ShareRow key={share.id} share={share} />
                ))}
              </RevocableList>
            )
          }
        </Query>
      </Panel>
    </Page>
  );
}
