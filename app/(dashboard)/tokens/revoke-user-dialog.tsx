import { useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useId } from 'react';
import { postApi } from '@/app/_data/request';
import { useWrite } from '@/app/_data/use-write';
import { Button } from '@/app/_ui/button';
import { Dialog } from '@/app/_ui/dialog';
import { Field, Input } from '@/app/_ui/form';
import { ErrorNotice } from '@/app/_ui/notice';
import { toast } from '@/app/_ui/toast';
import { describeRevoked } from '@/lib/formats/revoked';

export function RevokeUserDialog({ onClose }: { onClose(): void }): ReactNode {
  const formId = useId();
  const client = useQueryClient();
  const revoke = useWrite({
    mutationFn: (user: string) => postApi('revoke-user', { user }),
    onSuccess: (revoked, user) => {
      onClose();
      toast(describeRevoked(user, revoked));
      return client.invalidateQueries();
    },
  });
  return (
    <Dialog
      onClose={onClose}
      title="Revoke a user"
      description="Ends all of their sessions, tokens and status links at once. This cannot be undone. They can sign in again unless your identity provider stops them."
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="danger" type="submit" form={formId} busy={revoke.isPending}>
            Revoke everything
          </Button>
        </>
      }
    >
      <form
        id={formId}
        className="grid grid-cols-1 gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          revoke.mutate(String(new FormData(event.currentTarget).get('user')).trim());
        }}
      >
        <Field label="User">
          <Input
            name="user"
            required
            autoCapitalize="none"
            autoComplete="off"
            placeholder="name@example.com"
            data-autofocus
          />
        </Field>
        <ErrorNotice error={revoke.error} />
      </form>
    </Dialog>
  );
}
