'use client';

import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Notice } from '../_ui/notice';
import { Empty } from '../_ui/query-states';
import { SignOutButton } from './sign-out-button';
import { useMe } from './use-me';

/** Says why a page is empty or incomplete. The server has already left out what may not be seen. */
export function RequireAccess({ children }: { children: ReactNode }): ReactNode {
  const me = useMe();
  return (
    <>
      {me && me.notices.length > 0 && (
        <div className="mb-4 grid gap-2">
          {me.notices.map(({ code, summary }) => (
            <Notice key={code} tone="warn">
              {summary}
            </Notice>
          ))}
        </div>
      )}
      {me?.noAccess ? (
        <Empty title="You have no access yet" icon={Lock} action={me.canSignOut && <SignOutButton />}>
          <h1 className="sr-only">No access</h1>
          {me.noAccess}
        </Empty>
      ) : (
        children
      )}
    </>
  );
}
