import { LogOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { useWrite } from '@/app/_data/use-write';
import { postApi } from '../_data/request';
import { Button } from '../_ui/button';
import { toast } from '../_ui/toast';

export function SignOutButton(): ReactNode {
  const signOut = useWrite({
    mutationFn: () => postApi('sign-out', {}),
    onSuccess: ({ url }) => location.assign(url),
    onError: (error) => toast(`Signing out failed. ${error.message}`, 'bad'),
  });
  return (
    <Button icon={LogOut} busy={signOut.isPending} onClick={() => signOut.mutate()}>
      Sign out
    </Button>
  );
}
