import { clusterCountsOf, lagMatters } from '../analysis/overview/cluster-counts';
import type { Deletions, FleetView } from '../analysis/view/fleet-view';
import { perCluster } from '../analysis/view/per-cluster-cache';
import { type Cluster, ClusterState } from '../api/cluster';
import type { Coverage } from '../api/deletion';
import { Status } from '../api/resource';
import { type MetricSet, type Sample, secondsSince } from './metric-set';

interface ObjectCounts {
  kinds: Map<string, Partial<Record<Status, number>>>;
  failingWorkloads: number;
  behind: number;
  behindSince: string | null;
  relevantCommits: number | null;
}

const objectCountsOf = perCluster((view, cluster): ObjectCounts => {
  const objectCounts: ObjectCounts = {
    kinds: new Map(),
    failingWorkloads: 0,
    behind: 0,
    behindSince: null,
    relevantCommits: null,
  };
  for (const { resource, workloads } of view.entries(cluster)) {
    const { kind, status, lag } = resource;
    const counts = objectCounts.kinds.get(kind) ?? {};
    objectCounts.kinds.set(kind, counts);
    counts[status] = (counts[status] ?? 0) + 1;
    for (const { state } of workloads?.unready ?? []) if (state === 'failed') objectCounts.failingWorkloads++;
    if (!lag || !lagMatters(resource)) continue;
    objectCounts.behind++;
    if (lag.since && (!objectCounts.behindSince || lag.since < objectCounts.behindSince))
      objectCounts.behindSince = lag.since;
    if (lag.relevantCommits !== null)
      objectCounts.relevantCommits = Math.max(objectCounts.relevantCommits ?? 0, lag.relevantCommits);
  }
  return objectCounts;
});

/** A fixed number of series for each cluster, however many objects it has. */
export function writeClusters(metrics: MetricSet, view: FleetView, coverage: Coverage[], now: number): void {
  const clusters = view.clusters();
  const each = (value: (cluster: Cluster) => Sample[1]): Sample[] =>
    clusters.map((cluster) => [{ cluster: cluster.name }, value(cluster)]);
  const ofCounts = (value: (objectCounts: ObjectCounts) => Sample[1]): Sample[] =>
    each(({ name, synced }) => (synced ? value(objectCountsOf(view, name)) : null));
  const sweptAt = (name: string): string | null => coverage.find(({ cluster }) => cluster === name)?.sweptAt ?? null;
  const ofScan = (value: (found: Deletions) => number): Sample[] =>
    each(({ name }) => (sweptAt(name) && view.visibility(name) !== 'unknown' ? value(view.deletions(name)) : null));

  metrics.gauge(
    'headway_cluster_state',
    "1 for the state of the cluster's connection, 0 for the others.",
    clusters.flatMap(({ name, state: present }) =>
      ClusterState.options.map((state): Sample => [{ cluster: name, state }, Number(state === present)]),
    ),
  );
  metrics.gauge(
    'headway_cluster_data_age_seconds',
    'Since the cluster was last heard from.',
    each(({ lastSeenAt }) => secondsSince(lastSeenAt, now)),
  );
  metrics.gauge(
    'headway_cluster_credentials_expiry_timestamp_seconds',
    "When Headway's token or certificate for the cluster expires.",
    each(({ credentialsExpireAt }) => (credentialsExpireAt ? Date.parse(credentialsExpireAt) / 1000 : null)),
  );
  metrics.gauge(
    'headway_cluster_credentials_expiring',
    '1 while that is near, and nothing has renewed it.',
    each(({ warnings }) => Number(warnings.some(({ code }) => code === 'credentials-expiring'))),
  );
  metrics.gauge(
    'headway_objects',
    'Flux objects, as last known.',
    clusters.flatMap(({ name: cluster }) =>
      [...objectCountsOf(view, cluster).kinds].flatMap(([kind, counts]) =>
        Status.options.map((status): Sample => [{ cluster, kind, status }, counts[status] ?? 0]),
      ),
    ),
  );
  metrics.gauge(
    'headway_workloads_failing',
    'Workloads that Flux applied and that are missing, down or cannot finish their rollout.',
    ofCounts(({ failingWorkloads }) => failingWorkloads),
  );
  metrics.gauge(
    'headway_objects_unchecked',
    'Objects whose workloads may not be read, or are on another cluster.',
    each(({ name, synced }) => (synced ? clusterCountsOf(view, name).unchecked : null)),
  );
  metrics.gauge(
    'headway_objects_behind',
    'Objects that are behind by commits that change them, or may.',
    ofCounts(({ behind }) => behind),
  );
  metrics.gauge(
    'headway_lag_seconds',
    'The longest that one of those has been behind.',
    ofCounts(({ behind, behindSince }) => (behind === 0 ? 0 : secondsSince(behindSince, now))),
  );
  metrics.gauge(
    'headway_lag_relevant_commits',
    'The most commits that one of those lacks and that touch it.',
    ofCounts(({ behind, relevantCommits }) => (behind === 0 ? 0 : relevantCommits)),
  );
  metrics.gauge(
    'headway_stuck_objects',
    'Objects of any kind that have been Terminating for too long.',
    ofScan(({ terminating }) => terminating.filter(({ stuck }) => stuck).length),
  );
  metrics.gauge(
    'headway_leftover_objects',
    'Objects that Flux applied and no longer manages.',
    ofScan(({ leftovers }) => leftovers.length),
  );
  metrics.gauge(
    'headway_sweep_age_seconds',
    'Since the last complete search for those two began.',
    each(({ name }) => secondsSince(sweptAt(name), now)),
  );
}
