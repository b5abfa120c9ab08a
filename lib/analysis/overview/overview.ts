import type { Cluster } from '../../api/cluster';
import type { Incident } from '../../api/incident';
import type { ClusterSummary, Overview, Verdict } from '../../api/overview';
import { type Resource, Status } from '../../api/resource';
import { DAY } from '../../formats/time';
import { abridge, incidentsOf } from '../incidents/fleet-incidents';
import type { Entry } from '../view/entry';
import type { FleetView } from '../view/fleet-view';
import { compareRefs, compareText } from '../view/name-order';
import { noCounts, type Tally, tallyOf } from './cluster-counts';
import { verdictOf } from './verdict';

/** A suspension shorter than this is somebody at work. */
const FORGOTTEN_AFTER_MS = DAY;
const INCIDENT_ROWS = 20;
const OTHER_ROWS = 8;
const AFFECTED_ROWS = 12;
const MESSAGE_CHARS = 2000;

const firstOf = <T>(all: T[], rows: number): { items: T[]; total: number } => ({
  items: all.slice(0, rows),
  total: all.length,
});

const oldestFirst = (a: Resource, b: Resource): number =>
  compareText(a.since ?? '', b.since ?? '') || compareRefs(a, b);

export function overviewOf(view: FleetView, now: number): Overview {
  const clusters = view.clusters();
  const tallies = clusters.map(({ name }) => tallyOf(view, name));
  const deletions = clusters.map(({ name }) => view.deletions(name));
  const incidents = incidentsOf(view);
  const counts = noCounts();
  for (const tally of tallies) for (const status of Status.options) counts[status] += tally.counts[status];

  const lagging = tallies
    .flatMap((tally) => tally.lagging)
    .sort((a, b) => Number(b.lag?.overdue) - Number(a.lag?.overdue) || b.followers - a.followers || compareRefs(a, b));
  const suspended = tallies
    .flatMap((tally) => forgotten(tally, now))
    .map(({ resource, object }) => ({ ...resource, suspension: object.suspension }))
    .sort(oldestFirst);
  const sections = {
    at: view.at,
    clusters: clusters.map((cluster, i) => summarise(view, cluster, tallies[i] as Tally, incidents, now)),
    incidents: { items: incidents.slice(0, INCIDENT_ROWS).map(brief), total: incidents.length },
    lagging: firstOf(lagging, OTHER_ROWS),
    warned: firstOf(tallies.flatMap((tally) => tally.warned).sort(oldestFirst), OTHER_ROWS),
    stuck: firstOf(
      deletions.flatMap(({ terminating }) => terminating.filter(({ stuck }) => stuck)),
      OTHER_ROWS,
    ),
    leftovers: firstOf(
      deletions.flatMap(({ leftovers }) => leftovers),
      OTHER_ROWS,
    ),
    suspended: firstOf(suspended, OTHER_ROWS),
    counts,
    total: tallies.reduce((sum, { total }) => sum + total, 0),
  };
  return { verdict: verdictOf(sections, now), ...sections };
}

function brief(incident: Incident): Incident {
  const { message } = incident;
  const cut =
    message && message.length > MESSAGE_CHARS
      ? `${message.slice(0, MESSAGE_CHARS)}… [the incident's page has the rest]`
      : message;
  return { ...abridge(incident, AFFECTED_ROWS), message: cut };
}

/** One whose age is not known may be old. */
const forgotten = ({ suspended }: Tally, now: number): Entry[] =>
  suspended.filter(({ resource }) => !resource.since || now - Date.parse(resource.since) > FORGOTTEN_AFTER_MS);

function summarise(
  view: FleetView,
  cluster: Cluster,
  tally: Tally,
  incidents: Incident[],
  now: number,
): ClusterSummary {
  const { name, state, problem, lastSeenAt, fluxVersion, warnings } = cluster;
  const source = tally.source && view.get(tally.source)?.resource;
  const own = incidents.filter(({ clusters }) => clusters.includes(name));
  const { terminating, leftovers } = view.deletions(name);
  const needsAttention =
    state === 'degraded' ||
    own.length + tally.warned.length + leftovers.length + warnings.length + forgotten(tally, now).length > 0 ||
    terminating.some(({ stuck }) => stuck) ||
    tally.lagging.some(({ lag }) => lag?.overdue);

  const level = (): Verdict['level'] => {
    if (state === 'unreachable' || state === 'connecting') return 'unknown';
    if (own.some(({ severity }) => severity === 'critical')) return 'failing';
    if (!cluster.synced || tally.stale > 0) return 'unknown';
    if (needsAttention) return 'attention';
    if (tally.total === 0) return 'empty';
    return tally.lagging.length + tally.delivering > 0 ? 'progressing' : 'ok';
  };
  return {
    name,
    state,
    problem,
    lastSeenAt,
    fluxVersion,
    warnings,
    level: level(),
    counts: tally.counts,
    total: tally.total,
    source: tally.source,
    revision: source?.revision ?? null,
    lag: source?.lag ?? null,
    behind: tally.behind,
  };
}
