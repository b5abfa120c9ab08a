import { PackageOpen, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { resourceHref } from '@/app/_data/href';
import { RefLink } from '@/app/_ui/link';
import { ActionButton } from '@/app/_ui/pending';
import { STATUS_LOOK } from '@/app/_ui/status';
import type { Overview } from '@/lib/api/overview';
import { describeRef, refKey, toRef } from '@/lib/flux/ref';
import { Finding, Section } from './finding';

export function Stuck(stuck: Overview['stuck']): ReactNode {
  return (
    <Section title="Stuck terminating" href="/terminating" {...stuck}>
      {(item) => (
        <Finding
          key={refKey(item)}
          look={{ ...STATUS_LOOK.terminating, label: item.diagnosis?.title ?? 'Terminating' }}
          summary={item.diagnosis?.summary ?? `${describeRef(item)} is still terminating.`}
          href="/terminating"
          clusters={[item.cluster]}
          since={item.since}
          stale={item.stale}
          fix={item.diagnosis}
        >
          <RefLink to={item} />
          {item.finalizers.length > 0 && ` · finalizers: ${item.finalizers.join(', ')}`}
        </Finding>
      )}
    </Section>
  );
}

export function Leftovers(leftovers: Overview['leftovers']): ReactNode {
  return (
    <Section title="Left behind" href="/terminating?tab=leftovers" {...leftovers}>
      {(item) => (
        <Finding
          key={refKey(item)}
          look={{ label: item.diagnosis.title, tone: 'warn', icon: PackageOpen }}
          summary={item.diagnosis.summary}
          href="/terminating?tab=leftovers"
          clusters={[item.cluster]}
          since={null}
          fix={item.diagnosis}
        >
          <RefLink to={item} /> · left by <RefLink to={item.owner} plain />
        </Finding>
      )}
    </Section>
  );
}

export function Suspended(suspended: Overview['suspended']): ReactNode {
  return (
    <Section title="Suspended for long" href="/resources?status=suspended" {...suspended}>
      {(item) => (
        <Finding
          key={refKey(item)}
          look={{ ...STATUS_LOOK.suspended, tone: 'warn' }}
          summary={item.diagnosis?.summary ?? `${describeRef(item)} is suspended, so no change reaches it.`}
          href={resourceHref(item)}
          clusters={[item.cluster]}
          since={item.suspension?.at ?? item.since}
          stale={item.stale}
          fix={item.diagnosis}
          action={!item.stale && <ActionButton action={{ action: 'resume', target: toRef(item), reset: false }} />}
        >
          <RefLink to={item} />
          {item.suspension?.by && ` · by ${item.suspension.by}`}
          {item.suspension?.reason && ` · “${item.suspension.reason}”`}
        </Finding>
      )}
    </Section>
  );
}

export function Warned(warned: Overview['warned']): ReactNode {
  return (
    <Section title="Not to be trusted" href="/resources?only=warnings" {...warned}>
      {(item) => (
        <Finding
          key={refKey(item)}
          look={{ label: `Says ${STATUS_LOOK[item.status].label}`, tone: 'warn', icon: TriangleAlert }}
          summary={item.warnings.map((warning) => warning.summary).join(' ')}
          href={resourceHref(item)}
          clusters={[item.cluster]}
          since={item.since}
          stale={item.stale}
          fix={item.diagnosis}
        >
          <RefLink to={item} />
        </Finding>
      )}
    </Section>
  );
}
