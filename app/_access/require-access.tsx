'use client';

import { Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { CenteredMessage } from '../_ui/query-states';
import { SignOutButton } from './sign-out-button';
import { useMe } from './use-me';

/** Says why a page is empty. The server has already left out what may not be seen. */
export function RequireAccess({ children }: { children: ReactNode }): ReactNode {
  const me = useMe();
  if (!me?.noAccess) return children;
  const isUnchecked = me.notices.some(({ code }) => code === 'rights-unknown' || code === 'reviews-forbidden');
  return (
    <CenteredMessage
      title={isUnchecked ? 'Your rights cannot be checked' : 'You have no access yet'}
      icon={Lock}
      action={me.canSignOut && <SignOutButton />}
    >
      <h1 className="sr-only">No access</h1>
      {me.noAccess}
    </CenteredMessage>
  );
}
