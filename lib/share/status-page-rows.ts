import type { Entry } from '../analysis/view/entry';
import type { FleetView } from '../analysis/view/fleet-view';
import { compareRefs } from '../analysis/view/name-order';
import type { Incident } from '../api/incident';
import type { Lag } from '../api/lag';
import type { ClusterSummary } from '../api/overview';
import { type Resource, Status } from '../api/resource';
import type { SharedCluster, SharedIncident, SharedObject } from '../api/share';
import { toRef } from '../flux/ref';

const OBJECT_ROWS = 30;
/** Up to this many objects, the ready ones are listed too. */
const SMALL_SCOPE = 12;

/** A warning's own summary names other objects. */
const WARNINGS: Record<string, string> = {
  'controller-down': 'Its controller is not running',
  'source-missing': 'Its source does not exist',
  'source-failing': 'Its source is failing',
  'dependency-missing': 'A dependency does not exist',
  'children-failing': 'Something that it applied is not ready',
  'spec-unobserved': 'No controller has looked at its last change',
  slow: 'It is taking longer than it should',
};

export interface Wording {
  /** The maker's view. A cause's title quotes nothing, so it may tell of what lies outside the scope. */
  makerView: FleetView;
  message(text: string | null): string | null;
}

const lagOf = (lag: Lag | null): SharedObject['lag'] =>
  lag?.behind ? { overdue: lag.overdue, since: lag.since, commits: lag.commits } : null;

function causeOf(resource: Resource, { makerView }: Wording): string | null {
  const { diagnosis, warnings } = makerView.get(resource)?.resource ?? resource;
  const warning = warnings[0] && (warnings[0].title ?? WARNINGS[warnings[0].code] ?? 'Changes may not be reaching it');
  return diagnosis?.title ?? warning ?? null;
}

export function clusterRow({
  name,
  state,
  level,
  problem,
  revision,
  lag,
  lastSeenAt,
  partial,
}: ClusterSummary): SharedCluster {
  return { name, state, level, summary: problem?.title ?? null, revision, lag: lagOf(lag), lastSeenAt, partial };
}

export function incidentRow(incident: Incident, wording: Wording): SharedIncident {
  const { cause, diagnosis, severity, root, clusters, since, affectedCount, message } = incident;
  const outside = cause === 'held-by-hidden' ? wording.makerView.get(root)?.resource.diagnosis : null;
  return {
    cause: (outside ?? diagnosis).title,
    severity,
    root: toRef(root),
    clusters,
    since,
    affectedCount,
    message: wording.message(message),
  };
}

const needsAttention = ({ status, warnings, lag }: Resource): boolean =>
  status !== 'ready' || warnings.length > 0 || lag?.overdue === true;

/** A message that an incident in `told` already shows is not repeated. */
export function objectRows(entries: Iterable<Entry>, wording: Wording, told: SharedIncident[]): SharedObject[] {
  const all = Array.from(entries, ({ resource }) => resource);
  const rank = (resource: Resource): number =>
    Status.options.indexOf(resource.status) - (needsAttention(resource) ? 0.5 : 0);
  return (all.length > SMALL_SCOPE ? all.filter(needsAttention) : all)
    .sort((a, b) => rank(a) - rank(b) || compareRefs(a, b))
    .slice(0, OBJECT_ROWS)
    .map((resource) => {
      const message = resource.status === 'ready' && all.length > 1 ? null : wording.message(resource.message);
      return {
        ...toRef(resource),
        status: resource.status,
        stale: resource.stale,
        since: resource.since,
        revision: resource.revision,
        lag: lagOf(resource.lag),
        cause: causeOf(resource, wording),
        message: told.some((incident) => incident.message === message) ? null : message,
      };
    });
}
