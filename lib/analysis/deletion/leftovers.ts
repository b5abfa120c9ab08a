/** Which objects Flux has let go of. Whenever that cannot be known, nothing is reported as a leftover. */
import type { Cluster } from '../../api/cluster';
import type { Ref } from '../../api/ref';
import { inventoryId, parseInventoryId } from '../../flux/inventory-id';
import { conditionOf, type FluxObject, isObserved, trueCondition } from '../../flux/object';
import { localKey } from '../../flux/ref';
import { unreadOn } from '../view/covers';
import type { FleetView } from '../view/fleet-view';
import { isCovered, isStale } from '../view/kind-coverage';
import { perCluster } from '../view/per-cluster-cache';
import { isCore, type Labelled, locate } from './scanned-object';

export interface Candidates {
  candidates: Labelled[];
  /** False while the inventory may be behind: earlier findings stand, and no new one is made. */
  certain: boolean;
  /** The owner fails, is at work or has no inventory, so there may be leftovers that cannot be told from its own objects. */
  unjudged?: true;
}

const APPLIERS = ['Kustomization', 'HelmRelease'];
const NONE: Candidates = { candidates: [], certain: true };

/** `targetNamespace` can put a namespace into the id of an object that has none. */
const withoutNamespace = (id: string): string => id.slice(id.indexOf('_'));

function lister(inventory: string[]): (object: Labelled) => boolean {
  const ids = new Set(inventory);
  let unscoped: Set<string> | undefined;
  return (object) => {
    const id = inventoryId(object);
    if (ids.has(id) || object.namespace) return ids.has(id);
    unscoped ??= new Set(inventory.map(withoutNamespace));
    return unscoped.has(id);
  };
}

/** An apply that is under way, or failed halfway, has made objects that the inventory does not list yet. */
function inventoryState(owner: FluxObject): 'settled' | 'moving' | 'broken' {
  const ready = conditionOf(owner, 'Ready');
  if (owner.deletedAt || (ready?.status === 'False' && ready.reason !== 'DependencyNotReady')) return 'broken';
  const current = (owner.suspended || isObserved(owner)) && !trueCondition(owner, 'Reconciling');
  return ready?.status === 'True' && current ? 'settled' : 'moving';
}

function outsideInventory(owner: FluxObject, objects: Labelled[]): Labelled[] {
  const isListed = lister(owner.inventory ?? []);
  // A kind that two groups serve is listed under one of them.
  const listed = new Set(objects.filter(isListed).map(({ uid }) => uid));
  // Helm installs a chart's crds/ apart from the release.
  return objects.filter(({ uid, kind }) => !listed.has(uid) && !(owner.release && kind === 'CustomResourceDefinition'));
}

/** The objects with an owner's labels that the owner does not account for. */
export function leftoverCandidatesOf(view: FleetView, cluster: Cluster, owner: Ref, labelled: Labelled[]): Candidates {
  // A release's HelmChart has its labels and is in no inventory. `isUnusedChart` judges those.
  const objects = owner.kind === 'HelmRelease' ? labelled.filter(({ kind }) => kind !== 'HelmChart') : labelled;
  if (objects.length === 0) return NONE;
  const object = view.get(owner)?.object;
  const state = object ? inventoryState(object) : 'settled';
  if (object ? object.remote || object.deletedAt : !isCovered(cluster, owner)) return NONE;
  if (object && !object.inventory) return { ...NONE, unjudged: true };
  // With no CRD for the owner's kind, the labels came from a hub, or from a Flux that was uninstalled on purpose.
  if (!cluster.kinds.some(({ kind }) => kind === owner.kind)) return NONE;
  const candidates = object ? outsideInventory(object, objects) : objects;
  if (candidates.length === 0) return NONE;
  const others = view.clusters().filter(({ name }) => name !== cluster.name);
  if (others.some(({ name }) => view.get({ ...owner, cluster: name })?.object.remote)) return NONE;
  const loading = !object && others.some((other) => other.state === 'connecting');
  const certain = state === 'settled' && !loading && !isStale(cluster, owner.kind);
  return { candidates, certain, ...(state !== 'settled' && { unjudged: true }) };
}

/** Drops those that another owner lists, as after a move that did not rewrite the labels, and second sightings. */
export function unclaimed(view: FleetView, cluster: string, candidates: Labelled[]): Labelled[] {
  if (candidates.length === 0) return [];
  const byId = new Map(candidates.map((object) => [inventoryId(object), object.uid]));
  const seen = new Set<string | undefined>();
  for (const { object } of view.entries(cluster)) {
    if (!object.remote) for (const id of object.inventory ?? []) seen.add(byId.get(id));
  }
  return candidates.filter(({ uid }) => !seen.has(uid) && seen.add(uid));
}

/** The namespaces, and the kinds as `group/kind`, in which anything is that Flux manages or runs. */
const usedOn = perCluster((view, cluster): Set<string> => {
  const used = new Set<string>();
  for (const { object } of view.entries(cluster)) {
    const items = object.remote ? [] : (object.inventory?.flatMap((id) => parseInventoryId(id) ?? []) ?? []);
    for (const { group, kind, namespace } of [locate(object), ...items]) used.add(namespace).add(`${group}/${kind}`);
    for (const namespace of object.remote ? [] : [object.targetNamespace, object.release?.storageNamespace])
      if (namespace) used.add(namespace);
  }
  return used;
});

/** Deleting a Namespace or a CRD deletes its contents, so one that holds, or may hold, Flux's objects is no leftover. */
export function isInUse(view: FleetView, cluster: Cluster, object: Labelled): boolean {
  const isCrd = object.group === 'apiextensions.k8s.io' && object.kind === 'CustomResourceDefinition';
  if (!isCrd && !isCore(object, 'Namespace')) return false;
  if (unreadOn(view, cluster, { kind: APPLIERS }).some(({ code }) => code !== 'unreachable')) return true;
  const used = usedOn(view, cluster.name);
  if (!isCrd) return used.has(object.name);
  const [plural = '', ...group] = object.name.split('.');
  // A plural begins as its kind does, but for a last `y`.
  return [...used].some((key) => {
    const [itsGroup, kind] = key.split('/');
    return kind && itsGroup === group.join('.') && plural.startsWith(kind.toLowerCase().replace(/y$/, ''));
  });
}

export const chartsListedBy = ({ cluster, inventory, remote }: FluxObject): Ref[] =>
  (remote ? [] : (inventory ?? []))
    .filter((id) => id.endsWith('_source.toolkit.fluxcd.io_HelmChart'))
    .flatMap((id) => parseInventoryId(id) ?? [])
    .map(({ kind, namespace, name }) => ({ cluster, kind, namespace, name }));

const listedCharts = perCluster(
  (view, cluster) => new Set([...view.entries(cluster)].flatMap(({ object }) => chartsListedBy(object).map(localKey))),
);

/** Whether a release may have rendered a chart that no inventory here lists. */
function mayHaveRendered(view: FleetView, release: Ref): boolean {
  const object = view.get(release)?.object;
  if (object && (!object.inventory || inventoryState(object) !== 'settled')) return true;
  return view.clusters().some(({ name }) => view.get({ ...release, cluster: name })?.object.remote);
}

/** A chart that git or another chart declares is meant to be there, used or not. */
export function isUnusedChart(view: FleetView, cluster: Cluster, ref: Ref): boolean {
  const chart = view.get(ref)?.object;
  if (!chart || chart.deletedAt) return false;
  if (chart.owner && (chart.owner.kind !== 'HelmRelease' || mayHaveRendered(view, chart.owner))) return false;
  const releases = cluster.kinds.find(({ kind }) => kind === 'HelmRelease');
  const seesAll = releases?.namespaces === null && (releases.mode === 'watch' || releases.mode === 'poll');
  return seesAll && view.dependents(ref).length === 0 && !listedCharts(view, cluster.name).has(localKey(ref));
}
