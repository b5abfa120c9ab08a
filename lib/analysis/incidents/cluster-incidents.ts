import type { Cluster } from '../../api/cluster';
import type { Diagnosis } from '../../api/diagnosis';
import type { BestAction, Incident } from '../../api/incident';
import type { Ref } from '../../api/ref';
import { fluxKind, isSource } from '../../flux/kinds';
import { retriesExhausted } from '../../flux/object';
import { messageWithCause } from '../../flux/own-state';
import { describeRef, refKey, sameRef, toRef } from '../../flux/ref';
import { groupBy, uniqueBy } from '../../formats/collections';
import { diagnose } from '../diagnosis/diagnose';
import { renderDiagnosis } from '../permissions/mentions';
import type { Obstacle } from '../status/analysers';
import { downController } from '../status/warnings';
import { upstreamOf } from '../view/backlinks';
import type { Entry } from '../view/entry';
import type { FleetView } from '../view/fleet-view';
import { compareRefs } from '../view/name-order';
import { perCluster } from '../view/per-cluster-cache';
import { earliest, type IncidentFields, incident, largest } from './create-incident';
import { connectionIncident, controllerIncident } from './outage-incidents';
import { workloadIncidents } from './workload-incidents';

interface Group {
  root: Ref;
  held: Entry[];
}

/** One cluster's incidents, one for each root cause. */
export const clusterIncidents = perCluster((view, name): Incident[] => {
  const cluster = view.clusters().find((each) => each.name === name);
  if (!cluster) return [];
  const groups = new Map<string, Group>();
  const groupOf = (root: Ref): Group => {
    const group = groups.get(refKey(root)) ?? { root: toRef(root), held: [] };
    groups.set(refKey(root), group);
    return group;
  };

  for (const entry of view.entries(name)) {
    const { status, blockedBy } = entry.resource;
    const failing = status === 'failed' || status === 'blocked';
    // With its root hidden from this viewer, it stands for that root.
    if (entry.fault || (failing && blockedBy.length === 0)) groupOf(entry.resource);
    for (const root of blockedBy) {
      const cause = view.get(root);
      // A cycle's members are all listed as causes, and its head stands for them.
      const member = cause && !cause.fault && cause.resource.blockedBy.length > 0;
      if (!member && !sameRef(root, entry.resource)) groupOf(root).held.push(entry);
    }
  }

  const withoutController = groupBy(view.entries(name), ({ object, resource }) => {
    const controller = resource.warnings.length > 0 ? downController(object, cluster) : null;
    return controller ? [controller] : [];
  });
  const controllers = [...withoutController].map(([controller, entries]) =>
    controllerIncident(cluster, controller, entries),
  );
  const deletions = view.deletions(name).incidents;
  // What a removal endangers may have a fault of its own, which is another cause.
  const reported = deletions.flatMap(({ root, affected }) => [
    root,
    ...affected.filter((ref) => !view.get(ref)?.fault),
  ]);
  const deleting = new Set(reported.map(refKey));
  return [
    ...connectionIncident(cluster),
    ...controllers.map((each) => withHeldDeletions(each, deletions)),
    ...[...groups].flatMap(([key, group]) => (deleting.has(key) ? [] : [rootIncident(view, cluster, group)])),
    ...workloadIncidents(view, name, controllers),
    ...deletions.filter(({ root }) => !controllers.some((each) => sameRef(each.root, root))),
  ];
});

/** Deletions that a stopped controller holds up are part of that one incident. */
function withHeldDeletions(stopped: Incident, deletions: readonly Incident[]): Incident {
  const held = deletions.filter(({ root }) => sameRef(root, stopped.root)).flatMap(({ affected }) => affected);
  const affected = uniqueBy([...held, ...stopped.affected], refKey);
  return { ...stopped, affected, affectedCount: affected.length };
}

function rootIncident(view: FleetView, cluster: Cluster, { root, held: waiting }: Group): Incident {
  const entry = view.get(root);
  const type = typeOf(entry);
  const byName = (a: Entry, b: Entry): number => compareRefs(a.resource, b.resource);
  waiting.sort(byName);
  const held = [...new Set([...waiting, ...readyOnBrokenSource(view, root, type)])].sort(byName);
  // A root that is absent or merely suspended has nothing to say, so the first that waits on it speaks.
  const ownFault = type === 'failure' || type === 'cycle';
  const direct = waiting.filter(({ object }) => upstreamOf(object).some((ref) => sameRef(ref, root)));
  const representative = (
    ownFault ? entry : (direct.find((each) => each.resource.blockedBy.length === 1) ?? direct[0] ?? waiting[0])
  ) as Entry;
  const shared = !ownFault && representative.resource.blockedBy.length > 1;
  const diagnosis =
    (shared ? diagnoseAlone(view, cluster, representative, type, root) : representative.resource.diagnosis) ??
    undiagnosed(representative.resource);
  const timed = type === 'failure' ? [representative] : [representative, ...waiting];
  const facts: IncidentFields = {
    type,
    severity: 'critical',
    root,
    diagnosis,
    message: messageWithCause(representative.object, representative.resource),
    since: earliest(timed.map(({ resource }) => resource.since)),
    revision: representative.troubleRevision,
    affected: held.map(({ resource }) => toRef(resource)),
    queuedCommits: largest([representative, ...held].map(({ resource }) => resource.lag?.commits)),
    stale: representative.resource.stale,
    action: representative.resource.stale || !entry ? null : bestAction(type, entry),
  };
  // Two faults that no rule knows are the same only if Flux gives the same reason.
  return incident(facts, diagnosis.cause === 'unknown' ? ` ${representative.resource.reason}` : '');
}

/** An object that waits on several things is diagnosed by the most urgent; this words one of the others. */
function diagnoseAlone(
  view: FleetView,
  cluster: Cluster,
  { object, resource }: Entry,
  type: Obstacle['type'],
  ref: Ref,
): Diagnosis | null {
  const via = object.dependsOn.some((each) => sameRef(each, ref)) ? 'dependsOn' : 'source';
  const draft = diagnose(
    object,
    { ...resource, obstacles: [{ type, ref, via }] },
    {
      cluster,
      now: Date.parse(view.at ?? cluster.lastSeenAt ?? ''),
      get: (each) => view.get(each)?.object,
      all: () => [...view.entries(cluster.name)].map((entry) => entry.object),
      workloadsOf: (each) => view.get(each)?.workloads ?? null,
    },
  );
  // The rules were shown only what this view holds, so no mention needs filtering.
  return draft && renderDiagnosis(draft);
}

function typeOf(entry: Entry | undefined): Exclude<Obstacle['type'], 'failed'> | 'failure' {
  if (!entry) return 'missing';
  const { status } = entry.resource;
  if (status === 'suspended' || status === 'terminating') return status;
  return entry.fault === 'cycle' ? 'cycle' : 'failure';
}

/** Objects that stay Ready on a source that fails or is gone: no change reaches them either. */
function readyOnBrokenSource(view: FleetView, root: Ref, type: Incident['type']): Entry[] {
  const warning = type === 'failure' ? 'source-failing' : type === 'missing' ? 'source-missing' : null;
  if (!warning || !isSource(root.kind)) return [];
  const reached = new Set(view.dependents(root));
  for (const { object } of reached) if (object.source) for (const next of view.dependents(object)) reached.add(next);
  return [...reached].filter(({ resource }) => resource.warnings.some(({ code }) => code === warning));
}

function bestAction(type: Incident['type'], { object }: Entry): BestAction | null {
  const target = toRef(object);
  if (type === 'suspended') return { action: 'resume', target, reset: false };
  if (type !== 'failure' || !fluxKind(object.kind)?.controller) return null;
  return { action: 'reconcile', target, reset: retriesExhausted(object) };
}

const undiagnosed = (ref: Ref): Diagnosis => ({
  cause: 'unknown',
  title: 'Cause not recognised',
  summary: `${describeRef(ref)} is not ready.`,
  remedy: "Read Flux's own message.",
  commands: [],
  reconcileHelps: false,
});
