import type { ReactNode } from 'react';
import type { BestAction } from '@/lib/api/incident';
import type { Ref } from '@/lib/api/ref';
import { Button } from './button';
export const ActionButton = ({ action }: { action: BestAction }): ReactNode => (
  <Button variant="primary" className="capitalize">
    {action.action}
  </Button>
);
export const BulkActions = (_: { refs: Ref[] }): ReactNode => null;
