import type { Ref } from '../../api/ref';
import { type Related, type ResourceDetail, Status } from '../../api/resource';
import { retriesExhausted } from '../../flux/object';
import { refKey, toRef } from '../../flux/ref';
import { incidentAbout } from '../incidents/fleet-incidents';
import type { Entry } from '../view/entry';
import type { FleetView } from '../view/fleet-view';
import { compareRefs } from '../view/name-order';

const LISTED_DEPENDENTS = 200;

function related(view: FleetView, ref: Ref): Related {
  const resource = view.get(ref)?.resource;
  const status = resource?.status ?? (view.isMissing(ref) ? 'missing' : 'unknown');
  return { ...toRef(ref), status, revision: resource?.revision ?? null };
}

/** From the first source down to the one that the object reads. */
export function sourceChain(view: FleetView, { key, object }: Entry): Ref[] {
  const chain = new Map<string, Ref>();
  let ref = object.sourceRef;
  while (ref && refKey(ref) !== key && !chain.has(refKey(ref))) {
    chain.set(refKey(ref), ref);
    // A release names its chart's source even while the HelmChart is not there.
    ref = view.get(ref)?.object.sourceRef ?? (chain.size === 1 ? (object.release?.chartSource ?? null) : null);
  }
  return [...chain.values()].reverse();
}

export function detailOf(view: FleetView, entry: Entry): ResourceDetail {
  const { object, resource } = entry;
  const dependents = view
    .dependents(object)
    .map((each) => each.resource)
    .sort((a, b) => Status.options.indexOf(a.status) - Status.options.indexOf(b.status) || compareRefs(a, b));
  const siblings = view
    .clusters()
    .map(({ name }) => ({ ...toRef(object), cluster: name }))
    .filter((ref) => ref.cluster !== object.cluster && view.get(ref));
  return {
    ...resource,
    apiVersion: object.apiVersion,
    generation: object.generation,
    createdAt: object.createdAt,
    conditions: object.conditions,
    attemptedRevision: object.attemptedRevision,
    originRevision: object.originRevision,
    intervalSeconds: object.intervalSeconds,
    url: object.source?.url ?? null,
    path: object.kustomization?.path ?? null,
    prune: object.kustomization?.prune ?? null,
    chart: object.release?.chart ?? object.source?.chart ?? null,
    remote: object.remote,
    static: object.static,
    retriesExhausted: retriesExhausted(object),
    suspension: object.suspension,
    finalizers: object.finalizers,
    inventorySize: object.inventory?.length ?? null,
    chain: sourceChain(view, entry).map((ref) => related(view, ref)),
    dependsOn: object.dependsOn.map((ref) => related(view, ref)),
    dependents: dependents.slice(0, LISTED_DEPENDENTS).map((ref) => related(view, ref)),
    dependentCount: dependents.length,
    owner: object.owner && related(view, object.owner),
    siblings: siblings.map((ref) => related(view, ref)),
    incidentId: incidentAbout(view, object)?.id ?? null,
  };
}
