import { CircleX, TriangleAlert } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { ActionButton } from '@/app/_actions/action-buttons';
import { incidentHref } from '@/app/_data/href';
import { RefLink } from '@/app/_ui/link';
import { Prose } from '@/app/_ui/message';
import type { Incident } from '@/lib/api/incident';
import { refKey } from '@/lib/flux/ref';
import { plural } from '@/lib/formats/plural';
import { Finding } from './finding-row';

const NAMED = 3;

function Impact({
  incident: { root, type, affected, affectedCount, queuedCommits },
}: {
  incident: Incident;
}): ReactNode {
  const named = affected.slice(0, NAMED);
  return (
    <>
      <RefLink to={root} plain={type === 'missing'} />
      {affectedCount > 0 && ` holds up ${named.length ? '' : plural(affectedCount, 'object')}`}
      {named.map((ref, index) => (
        <Fragment key={refKey(ref)}>
          {index > 0 && ', '}
          <RefLink to={ref} show={[]} />
        </Fragment>
      ))}
      {named.length > 0 && affectedCount > named.length && ` and ${affectedCount - named.length} more`}
      {queuedCommits ? ` · ${plural(queuedCommits, 'commit')} waiting` : null}
    </>
  );
}

export function IncidentRow({ incident }: { incident: Incident }): ReactNode {
  const { id, severity, diagnosis, clusters, since, stale, message, action, type } = incident;
  const critical = severity === 'critical';
  // A connection problem's summary is an address and a path; its title is the cause.
  const ofCluster = type === 'cluster';
  // The primary button must not be one that cannot help yet.
  const fixFirst = action?.action !== 'resume' && !diagnosis.reconcileHelps;
  return (
    <Finding
      appearance={{
        label: ofCluster ? 'Cluster problem' : diagnosis.title,
        tone: critical ? 'bad' : 'warn',
        icon: critical ? CircleX : TriangleAlert,
      }}
      summary={ofCluster ? diagnosis.title : diagnosis.summary}
      href={incidentHref(id)}
      fix={diagnosis}
      action={action && <ActionButton action={action} variant={fixFirst ? 'secondary' : 'primary'} />}
      fixFirst={fixFirst}
      stale={stale && !ofCluster}
      message={ofCluster ? null : message}
      {...{ clusters, since }}
    >
      {ofCluster ? (
        <p className="leading-5 wrap-anywhere">
          <Prose>{diagnosis.summary}</Prose>
        </p>
      ) : (
        <Impact incident={incident} />
      )}
    </Finding>
  );
}
