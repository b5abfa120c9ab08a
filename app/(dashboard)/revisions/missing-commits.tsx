'use client';

import clsx from 'clsx';
import { type ReactNode, useState } from 'react';
import { useAt } from '@/app/_data/clock';
import { apiUrl } from '@/app/_data/url';
import { useApi } from '@/app/_data/use-api';
import { Query } from '@/app/_ui/query-states';
import { Revision } from '@/app/_ui/revision';
import { Tag } from '@/app/_ui/status';
import { RelativeTime } from '@/app/_ui/time';
import type { Ref } from '@/lib/api/ref';
import { plural } from '@/lib/formats/plural';
import { ForgeLink } from './forge-link';

/** The commits that an object is behind by, read when unfolded. For one whose `lag.commits` is known. */
export function MissingCommits({ of }: { of: Ref }): ReactNode {
  const [open, setOpen] = useState(false);
  const query = useApi(open ? apiUrl('revisions/missing/{cluster}/{kind}/{namespace}/{name}', of) : null);
  if (useAt()) return null;
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="w-fit py-1 text-muted text-xs hover:text-ink">Missing commits</summary>
      {open && (
        <Query query={query}>
          {({ items, total }) => (
            <ul className="grid grid-cols-1 gap-2 pt-1">
              {items.map((commit) => (
                <li key={commit.sha} className="flex flex-wrap items-baseline gap-x-2">
                  <Revision value={commit.sha} />
                  <span className={clsx('min-w-0 wrap-anywhere', commit.relevant === false && 'text-muted')}>
                    {commit.subject}
                  </span>
                  {commit.relevant && <Tag tone="info">Relevant</Tag>}
                  <span className="text-muted text-xs wrap-anywhere">
                    {commit.author}, <RelativeTime time={commit.time} />
                  </span>
                  <ForgeLink commit={commit} />
                </li>
              ))}
              {total > items.length && (
                <li className="text-muted">And {plural(total - items.length, 'older commit')}.</li>
              )}
              {total === 0 && <li className="text-muted">Git cannot list them.</li>}
            </ul>
          )}
        </Query>
      )}
    </details>
  );
}
