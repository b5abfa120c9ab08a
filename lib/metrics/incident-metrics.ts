import { incidentsOf } from '../analysis/incidents/fleet-incidents';
import { clusterCountsOf } from '../analysis/overview/cluster-counts';
import type { FleetView } from '../analysis/view/fleet-view';
import { perCluster } from '../analysis/view/per-cluster-cache';
import { Incident } from '../api/incident';
import type { Resource } from '../api/resource';
import { refKey, refPath } from '../flux/ref';
import { nameClusters } from '../formats/plural';
import { type MetricSet, type Sample, secondsSince } from './metric-set';

/** Most reconciliations end sooner, and each would leave a series behind. */
const UNSETTLED_FROM_SECONDS = 60;

/** In progress or unknown on its own account: it waits for no other object, and its controller runs. */
const unsettledOf = perCluster((view, cluster): Resource[] =>
  Array.from(view.entries(cluster), ({ resource }) => resource).filter(
    ({ status, stale, reason, warnings }) =>
      (status === 'reconciling' || status === 'unknown') &&
      !stale &&
      reason !== 'DependencyNotReady' &&
      !warnings.some(({ code }) => code === 'controller-down'),
  ),
);

/** One series for each root cause, with the address of its page. What an incident explains is in no other metric. */
export function writeCauses(metrics: MetricSet, view: FleetView, url: string, now: number): void {
  const incidents = incidentsOf(view);
  metrics.gauge(
    'headway_incidents',
    'Open incidents.',
    Incident.shape.type.options.map((type) => [{ type }, incidents.filter((each) => each.type === type).length]),
  );
  metrics.boundedGauge(
    'headway_incident_age_seconds',
    'For how long an incident has been open; 0 where its start is unknown.',
    incidents.map(({ id, type, cause, severity, diagnosis, clusters, root, since }) => [
      {
        id,
        type,
        cause,
        severity,
        title: diagnosis.title,
        clusters: nameClusters(clusters.toSorted()),
        kind: root.kind,
        object_namespace: root.namespace,
        name: root.name,
        url: `${url}/incidents/${id}`,
      },
      secondsSince(since, now) ?? 0,
    ]),
  );

  const explained = new Set(incidents.flatMap(({ type, roots }) => (type === 'workload' ? [] : roots.map(refKey))));
  const oldestFirst = (objects: Resource[], since: (each: Resource) => string | null | undefined): Sample[] =>
    objects
      .filter((each) => !explained.has(refKey(each)))
      .map((each) => ({ each, age: secondsSince(since(each), now) ?? 0 }))
      .sort((a, b) => b.age - a.age)
      .map(({ each, age }) => {
        const { cluster, kind, namespace, name } = each;
        return [{ cluster, kind, object_namespace: namespace, name, url: `${url}/resources/${refPath(each)}` }, age];
      });
  const names = view.clusters().map(({ name }) => name);
  const clusterCounts = names.map((name) => clusterCountsOf(view, name));

  metrics.boundedGauge(
    'headway_object_suspended_seconds',
    'For how long an object that holds up no other has been suspended; 0 where unknown.',
    oldestFirst(
      clusterCounts.flatMap(({ suspended }) => suspended.map(({ resource }) => resource)),
      ({ since }) => since,
    ),
  );
  metrics.boundedGauge(
    'headway_object_overdue_seconds',
    'For how long an object has been behind, once its intervals no longer explain it.',
    oldestFirst(
      clusterCounts.flatMap(({ lagging }) =>
        lagging.filter(({ lag, status }) => lag?.overdue && status !== 'suspended'),
      ),
      ({ lag }) => lag?.since,
    ),
  );
  metrics.boundedGauge(
    'headway_object_unsettled_seconds',
    'For how long an object has been reconciling or unknown, from one minute on.',
    oldestFirst(
      names.flatMap((name) => unsettledOf(view, name)),
      ({ since }) => since,
    ).filter(([, age]) => Number(age) >= UNSETTLED_FROM_SECONDS),
  );
}
