import { useMutation, useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { deleteApi } from '../_data/request';
import { Button } from '../_ui/button';
import { Dialog } from '../_ui/dialog';
import { Notice } from '../_ui/notice';
import { toast } from '../_ui/toast';

interface RevokeProps {
  path: 'tokens/{id}' | 'shares/{id}';
  id: string;
  name: string;
  /** What stops working. */
  consequence: string;
}

export function RevokeButton({ path, id, name, consequence }: RevokeProps): ReactNode {
  const [asking, setAsking] = useState(false);
  const client = useQueryClient();
  const revoke = useMutation({
    mutationFn: () => deleteApi(path, { id }),
    onSuccess: () => {
      setAsking(false);
      toast(`Revoked “${name}”.`);
      return client.invalidateQueries();
    },
  });
  return (
    <>
      <Button variant="danger" size="sm" aria-label={`Revoke ${name}`} onClick={() => setAsking(true)}>
        Revoke
      </Button>
      {asking && (
        <Dialog
          onClose={() => setAsking(false)}
          title={`Revoke “${name}”?`}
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
          {revoke.error && <Notice tone="bad">{revoke.error.message}</Notice>}
        </Dialog>
      )}
    </>
  );
}
