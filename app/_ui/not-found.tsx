import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { ButtonLink } from './button';
import { CenteredMessage } from './query-states';

export function NotFound({ action, children }: { action?: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <CenteredMessage
      heading
      icon={SearchX}
      title="Not found"
      action={
        <>
          <ButtonLink href="/">Go to the overview</ButtonLink>
          {action}
        </>
      }
    >
      {children ?? 'There is nothing at this address, or you may not see it.'}
    </CenteredMessage>
  );
}
