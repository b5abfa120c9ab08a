import { EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { ButtonLink } from '@/app/_ui/button';
import { Empty } from '@/app/_ui/covers';
import { Remedy } from '@/app/_ui/diagnosis';
import { Prose } from '@/app/_ui/message';
import { Page, Panel } from '@/app/_ui/panel';
import type { Covers } from '@/lib/api/covers';

export function NoKubeconfig({ children }: { children: string }): ReactNode {
  return (
    <div className="mx-auto max-w-xl md:pt-12">
      <Page title="No kubeconfig was found" description={<Prose>{children}</Prose>}>
        <Panel title="Connect your clusters">
          <Remedy
            remedy="Headway reads the kubeconfig that kubectl does: the files in `KUBECONFIG`, or else `~/.kube/config`. Create one, or name yours:"
            commands={['headway --kubeconfig /path/to/kubeconfig']}
          />
        </Panel>
        <Panel title="Or try the demo">
          <Remedy
            remedy="Two simulated clusters where commits arrive, things break and the buttons work. From a checkout, it is `npm run demo`."
            commands={['headway demo']}
          />
        </Panel>
      </Page>
    </div>
  );
}

export function NothingVisible({ covers }: { covers: Covers }): ReactNode {
  return (
    <Panel flush>
      <Empty
        icon={EyeOff}
        title="No Flux objects to show"
        covers={covers}
        action={<ButtonLink href="/clusters">See what is covered</ButtonLink>}
      >
        This says nothing of the clusters’ health.
      </Empty>
    </Panel>
  );
}
