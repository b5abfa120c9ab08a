import { lagMatters } from '../analysis/overview/cluster-counts';
import type { Deletions, FleetView } from '../analysis/view/fleet-view';
import { perCluster } from '../analysis/view/per-cluster-cache';
import { type Cluster, ClusterState } from '../api/cluster';
import type { Coverage } from '../api/deletion';
import { Status } from '../api/resource';
import { type Sample, type Sheet, secondsSince } from './sheet';

interface Census {
  kinds: Map<string, Partial<Record<Status, number>>>;
  behind: number;
  behindSince: string | null;
  relevantCommits: number | null;
}

const censusOf = perCluster((view, cluster): Census => {
  const census: Census = { kinds: new Map(), behind: 0, behindSince: null, relevantCommits: null };
  for (const { resource } of view.entries(cluster)) {
    const { kind, status, lag } = resource;
    const counts = census.kinds.get(kind) ?? {};
    census.kinds.set(kind, counts);
    counts[status] = (counts[status] ?? 0) + 1;
    if (!lag || !lagMatters(resource)) continue;
    census.behind++;
    if (lag.since && (!census.behindSince || lag.since < census.behindSince)) census.behindSince = lag.since;
    if (lag.relevantCommits !== null)
      census.relevantCommits = Math.max(census.relevantCommits ?? 0, lag.relevantCommits);
  }
  return census;
});

/** A fixed number of series for each cluster, however many objects it has. */
export function writeClusters(sheet: Sheet, view: FleetView, coverage: Coverage[], now: number): void {
  const clusters = view.clusters();
  const each = (value: (cluster: Cluster) => Sample[1]): Sample[] =>
    clusters.map((cluster) => [{ cluster: cluster.name }, value(cluster)]);
  const ofCensus = (value: (census: Census) => Sample[1]): Sample[] =>
    each(({ name, synced }) => (synced ? value(censusOf(view, name)) : null));
  const sweptAt = (name: string): string | null => coverage.find(({ cluster }) => cluster === name)?.sweptAt ?? null;
  const ofSweep = (value: (found: Deletions) => number): Sample[] =>
    each(({ name }) => (sweptAt(name) ? value(view.deletions(name)) : null));

  sheet.gauge(
    'headway_cluster_state',
    "1 for the state of the cluster's connection, 0 for the others.",
    clusters.flatMap(({ name, state: present }) =>
      ClusterState.options.map((state): Sample => [{ cluster: name, state }, Number(state === present)]),
    ),
  );
  sheet.gauge(
    'headway_cluster_data_age_seconds',
    'Since the cluster was last heard from.',
    each(({ lastSeenAt }) => secondsSince(lastSeenAt, now)),
  );
  sheet.gauge(
    'headway_objects',
    'Flux objects, as last known.',
    clusters.flatMap(({ name: cluster }) =>
      [...censusOf(view, cluster).kinds].flatMap(([kind, counts]) =>
        Status.options.map((status): Sample => [{ cluster, kind, status }, counts[status] ?? 0]),
      ),
    ),
  );
  sheet.gauge(
    'headway_objects_behind',
    'Objects that are behind by commits that change them, or may.',
    ofCensus(({ behind }) => behind),
  );
  sheet.gauge(
    'headway_lag_seconds',
    'The longest that one of those has been behind.',
    ofCensus(({ behind, behindSince }) => (behind === 0 ? 0 : secondsSince(behindSince, now))),
  );
  sheet.gauge(
    'headway_lag_relevant_commits',
    'The most commits that one of those lacks and that touch it.',
    ofCensus(({ behind, relevantCommits }) => (behind === 0 ? 0 : relevantCommits)),
  );
  sheet.gauge(
    'headway_stuck_objects',
    'Objects of any kind that have been Terminating for too long.',
    ofSweep(({ terminating }) => terminating.filter(({ stuck }) => stuck).length),
  );
  sheet.gauge(
    'headway_leftover_objects',
    'Objects that Flux applied and no longer manages.',
    ofSweep(({ leftovers }) => leftovers.length),
  );
  sheet.gauge(
    'headway_sweep_age_seconds',
    'Since the last complete search for those two began.',
    each(({ name }) => secondsSince(sweptAt(name), now)),
  );
}
