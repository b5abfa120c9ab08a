import type { ReactNode } from 'react';
import { RelativeTime } from '../_ui/time';

interface GrantRowProps {
  grant: { owner: string; createdAt: string; expiresAt: string };
  title: ReactNode;
  tags: ReactNode;
  action: ReactNode;
  /** One more fact. */
  children?: ReactNode;
}

/** A status link or a token in its list. */
export function RevocableRow({ grant, title, tags, action, children }: GrantRowProps): ReactNode {
  return (
    <li className="flex items-start gap-4 px-4 py-3">
      <div className="grid min-w-0 flex-1 grid-cols-1 gap-1">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <span className="font-medium wrap-anywhere">{title}</span>
          {tags}
        </div>
        <div className="flex flex-wrap gap-x-4 gap-y-0.5 text-muted text-xs wrap-anywhere">
          <span>
            Made by {grant.owner} <RelativeTime time={grant.createdAt} />
          </span>
          <span>
            Expires <RelativeTime time={grant.expiresAt} />
          </span>
          {children}
        </div>
      </div>
      {action}
    </li>
  );
}
