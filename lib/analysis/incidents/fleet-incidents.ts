import type { Incident } from '../../api/incident';
import type { Ref } from '../../api/ref';
import { sameRef } from '../../flux/ref';
import { groupBy } from '../../formats/collections';
import type { FleetView } from '../view/fleet-view';
import { compareText } from '../view/name-order';
import { clusterIncidents } from './cluster-incidents';
import { earliest, largest } from './create-incident';

const LISTED_AFFECTED = 100;

/** One incident for each root cause, across clusters, worst first. */
export function incidentsOf(view: FleetView): Incident[] {
  const all = view.clusters().flatMap(({ name }) => clusterIncidents(view, name));
  const alike = groupBy(all, ({ id }) => [id]);
  return [...alike.values()].map(merge).sort(worstFirst);
}

/** The incident that this object causes or is held up by. */
export function incidentAbout(view: FleetView, ref: Ref): Incident | undefined {
  const incidents = clusterIncidents(view, ref.cluster);
  return (
    incidents.find(({ root }) => sameRef(root, ref)) ??
    incidents.find(({ affected }) => affected.some((each) => sameRef(each, ref)))
  );
}

/** For a list, whose size must not follow the fleet's. */
export const abridge = (incident: Incident, limit = LISTED_AFFECTED): Incident =>
  incident.affected.length > limit ? { ...incident, affected: incident.affected.slice(0, limit) } : incident;

function merge(parts: Incident[]): Incident {
  // A cluster that answers speaks for those that do not.
  const lead = (parts.find(({ stale }) => !stale) ?? parts[0]) as Incident;
  if (parts.length === 1) return lead;
  const ordered = [lead, ...parts.filter((part) => part !== lead)];
  const since = earliest(parts.map((part) => part.since));
  return {
    ...lead,
    severity: parts.some(({ severity }) => severity === 'critical') ? 'critical' : 'warning',
    roots: ordered.flatMap(({ roots }) => roots),
    clusters: [...new Set(parts.flatMap(({ clusters }) => clusters))],
    since,
    revision: parts.find((part) => part.since === since)?.revision ?? lead.revision,
    affected: ordered.flatMap(({ affected }) => affected),
    affectedCount: parts.reduce((sum, { affectedCount }) => sum + affectedCount, 0),
    queuedCommits: largest(parts.map(({ queuedCommits }) => queuedCommits)),
  };
}

/** Not knowing a cluster's state, or its not reconciling at all, outranks any one failure. */
const rank = ({ type, severity, stale }: Incident): number =>
  type === 'cluster' ? 0 : stale ? 4 : type === 'controller' ? 1 : severity === 'critical' ? 2 : 3;

const worstFirst = (a: Incident, b: Incident): number =>
  rank(a) - rank(b) ||
  b.affectedCount + b.roots.length - (a.affectedCount + a.roots.length) ||
  compareText(a.since ?? '~', b.since ?? '~') ||
  compareText(a.id, b.id);
