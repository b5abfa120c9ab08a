import clsx from 'clsx';
import { CloudAlert, Inbox, Lock, type LucideIcon, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ApiError } from '../_data/request';
import type { ApiQuery } from '../_data/use-api';
import { Button } from './button';
import { Outdated } from './outdated-notice';

/** Appears only after a moment, so that a quick answer does not flicker. */
export function Loading({ rows = 4 }: { rows?: number }): ReactNode {
  return (
    <div role="status" aria-label="Loading" className="grid animate-late gap-4 p-4">
      {Array.from({ length: rows }, (_, row) => row).map((row) => (
        <div key={row} className={clsx('h-4 animate-pulse rounded bg-line', ['w-2/3', 'w-5/6', 'w-1/2'][row % 3])} />
      ))}
    </div>
  );
}

export interface CenteredMessageProps {
  title: string;
  /** The message fills the page, so its title is the page's heading. */
  heading?: boolean;
  icon?: LucideIcon;
  action?: ReactNode;
  children?: ReactNode;
}

/** For an error or a prompt. A result with nothing in it is an `Empty`, which says what it covers. */
export function CenteredMessage({
  title,
  heading,
  icon: Icon = Inbox,
  action,
  children,
}: CenteredMessageProps): ReactNode {
  const Title = heading ? 'h1' : 'p';
  return (
    <div className="mx-auto flex max-w-lg flex-col items-center gap-1.5 px-4 py-12 text-center">
      <span className="mb-2 rounded-lg border bg-surface p-2.5 text-muted">
        <Icon aria-hidden className="size-5" strokeWidth={1.75} />
      </span>
      <Title className="font-medium text-base">{title}</Title>
      {children && <div className="text-muted wrap-anywhere">{children}</div>}
      {action && <div className="mt-3 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

/** Forbidden, not found or failed, as the error says. */
export function ErrorState({ error, retry }: { error: ApiError; retry?: () => void }): ReactNode {
  const refused = error.status === 401 || error.status === 403;
  const [title, icon] = refused
    ? ['You may not see this', Lock]
    : error.status === 404
      ? ['Not found', SearchX]
      : [error.code === 'not-read' ? 'Not known just now' : 'This could not be loaded', CloudAlert];
  return (
    <div role="alert">
      <CenteredMessage
        title={title}
        icon={icon}
        action={error.transient && retry && <Button onClick={retry}>Try again</Button>}
      >
        {error.message}
      </CenteredMessage>
    </div>
  );
}

interface QueryProps<T> {
  query: ApiQuery<T>;
  children(data: T): ReactNode;
}

/** Picks among loading, forbidden, not found, failed and the answer. An answer outlives a failed refresh, and says so. */
export function Query<T>({ query, children }: QueryProps<T>): ReactNode {
  const { data, error, refetch } = query;
  if (error && (data === undefined || !error.transient || error.code === 'not-read'))
    return <ErrorState error={error} retry={() => refetch()} />;
  if (data === undefined) return <Loading />;
  return <Outdated why={error?.message}>{children(data)}</Outdated>;
}
