import type { ReactNode } from 'react';
import { RelativeTime } from '../_ui/time';
import { RevokeButton } from './revoke-button';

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
      <RevokeButton path={path} id={item.id} name={title} consequence={consequence} />
    </li>
  );
}

export function RevocableList({ total, children }: { total: number; children: ReactNode[] }): ReactNode {
  return (
    <ul className="divide-y">
      {children}
      {total > children.length && <li className="px-4 py-3 text-muted">and {total - children.length} older ones</li>}
    </ul>
  );
}
