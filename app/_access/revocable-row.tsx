import { useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { ApiQuery } from '@/app/_data/use-api';
import { useWrite } from '@/app/_data/use-write';
import { ErrorNotice } from '@/app/_ui/notice';
import { Panel, Rows } from '@/app/_ui/panel';
import { Query } from '@/app/_ui/query-states';
import type { List } from '@/lib/api/list';
import { deleteApi } from '../_data/request';
import { Button } from '../_ui/button';
import { Dialog } from '../_ui/dialog';
import { RelativeTime } from '../_ui/time';
import { toast } from '../_ui/toast';

interface RevocableRowProps {
  path: 'tokens/{id}' | 'shares/{id}';
  item: { id: string; owner: string; createdAt: string; expiresAt: string };
  title: string;
  tags: ReactNode;
  /** What stops working when it is revoked. */
  consequence: string;
  /** One more fact. */
  children?: ReactNode;
}

/** A status link or a token in its list. */
export function RevocableRow({ path, item, title, tags, consequence, children }: RevocableRowProps): ReactNode {
  const [asking, setAsking] = useState(false);
  const client = useQueryClient();
  const revoke = useWrite({
    mutationFn: () => deleteApi(path, { id: item.id }),
    onSuccess: () => {
      setAsking(false);
      toast(`Revoked “${title}”.`);
      return client.invalidateQueries();
    },
  });

  return (
    <li className="flex items-start gap-4 px-4 py-3">
      <div className="grid min-w-0 flex-1 grid-cols-1 gap-1">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <span className="font-medium wrap-anywhere">{title}</span>
          {tags}
        </div>
        <div className="flex flex-wrap gap-x-4 gap-y-0.5 text-muted text-xs wrap-anywhere">
          <span>
            Made by {item.owner} <RelativeTime time={item.createdAt} />
          </span>
          <span>
            Expires <RelativeTime time={item.expiresAt} />
          </span>
          {children}
        </div>
      </div>
      <Button variant="danger" size="sm" aria-label={`Revoke ${title}`} onClick={() => setAsking(true)}>
        Revoke
      </Button>
      {asking && (
        <Dialog
          onClose={() => setAsking(false)}
          title={`Revoke “${title}”?`}
          description={`${consequence} This cannot be undone.`}
          footer={
            <>
              <Button data-autofocus onClick={() => setAsking(false)}>
                Keep it
              </Button>
              <Button variant="danger" busy={revoke.isPending} onClick={() => revoke.mutate()}>
                Revoke
              </Button>
            </>
          }
        >
          {revoke.error && <ErrorNotice error={revoke.error} />}
        </Dialog>
      )}
    </li>
  );
}

interface RevocableListProps<T> {
  query: ApiQuery<List<T>>;
  empty: ReactNode;
  children(item: T): ReactNode;
}

export function RevocableList<T>({ query, empty, children }: RevocableListProps<T>): ReactNode {
  return (
    <Panel flush>
      <Query query={query}>
        {({ items, total }) => (
          <Rows items={items} empty={empty} more={total > items.length && `and ${total - items.length} older ones`}>
            {children}
          </Rows>
        )}
      </Query>
    </Panel>
  );
}
