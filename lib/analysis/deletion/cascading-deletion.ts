import type { Ref } from '../../api/ref';
import type { Fate } from '../../api/removal';
import { type InventoryItem, inventoryId, parseInventoryId } from '../../flux/inventory-id';
import { isApplier } from '../../flux/kinds';
import type { FluxObject } from '../../flux/object';
import { describeRef, refKey, toRef } from '../../flux/ref';
import { groupBy } from '../../formats/collections';
import type { FleetView } from '../view/fleet-view';
import { dependentFate } from './affected-dependents';
import { itemFate } from './item-fate';
import { containersAmong, containsOthers, isChartCrd } from './namespace-and-crd-contents';
import { whyKept } from './prune-rules';
import { isFlux, type Labelled, locate, resourceName } from './scanned-object';

/** What the scan knows of the objects that Flux applied. */
export interface ScanResults {
  isScanned(cluster: string): boolean;
  appliedBy(owner: Ref): Labelled[];
  labelled(cluster: string, item: InventoryItem): Labelled | undefined;
}

export const asSentence = (text: string): string =>
  `${text.charAt(0).toUpperCase()}${text.slice(1)}`.replace(/\.?$/, '.');

const keyOf = (fate: Fate): string => `${fate.cluster} ${inventoryId(fate)}`;

/** What was read of the owners for one preview, by their keys. */
export interface OwnerFacts {
  accountIsGone(owner: FluxObject): boolean;
  keptByHelm: ReadonlyMap<string, ReadonlySet<string>>;
}

const NO_FACTS: OwnerFacts = { accountIsGone: () => false, keptByHelm: new Map() };

/** The name of the CRD of a Flux object's kind. */
const crdOf = (object: FluxObject): string => resourceName(locate(object));

export interface Cascade {
  going: Set<FluxObject>;
  pruned: Fate[];
  orphaned: Fate[];
  /** Owners that stay, and lose objects to another owner, a Namespace or a CRD that goes. */
  losingObjects: Fate[];
}

const appliedBy = (scan: ScanResults, owner: FluxObject): InventoryItem[] =>
  owner.inventory?.flatMap((id) => parseInventoryId(id) ?? []) ?? (owner.remote ? [] : scan.appliedBy(owner));

const fateOf = (
  cluster: string,
  { group, kind, namespace, name }: InventoryItem,
  by: Ref,
  note: string | null,
): Fate => ({
  cluster,
  group,
  kind,
  namespace,
  name,
  by: toRef(by),
  note,
});

/** Follows a deletion down through inventories, Namespaces and CRDs. */
export function cascade(view: FleetView, scan: ScanResults, targets: FluxObject[], facts = NO_FACTS): Cascade {
  const going = new Set(targets);
  const pruned = new Map<string, Fate>();
  const orphaned = new Map<string, Fate>();
  const losingObjects = new Map<string, Fate>();
  /** The pruned objects that are on the owner's own cluster. */
  const local: Fate[] = [];
  const clusters = [...new Set(targets.map(({ cluster }) => cluster))];
  const everything = clusters.flatMap((cluster) => [...view.entries(cluster)].map(({ object }) => object));
  const byContainer = groupBy(everything, (object) => [
    `${object.cluster} Namespace ${object.namespace}`,
    `${object.cluster} CustomResourceDefinition ${crdOf(object)}`,
  ]);
  const listing = groupBy(everything, ({ cluster, remote, inventory }) =>
    remote ? [] : (inventory ?? []).map((id) => `${cluster} ${id}`),
  );
  /** Flux objects that a Namespace or a CRD takes with it. */
  const inDeletedContainer: Fate[] = [];

  function prune(fate: Fate, remote: boolean): void {
    if (pruned.has(keyOf(fate))) return;
    pruned.set(keyOf(fate), fate);
    if (remote) return;
    local.push(fate);
    const flux = isFlux(fate) && view.get(fate)?.object;
    if (flux) going.add(flux);
    const contents = containsOthers(fate) ? byContainer.get(`${fate.cluster} ${fate.kind} ${fate.name}`) : undefined;
    for (const object of contents ?? []) {
      going.add(object);
      inDeletedContainer.push(fateOf(object.cluster, locate(object), fate, null));
    }
  }

  function follow(owner: FluxObject, uninstaller?: FluxObject): void {
    const { cluster, remote } = owner;
    const kept =
      (uninstaller && `${describeRef(uninstaller)} deletes its controller first`) ??
      whyKept(owner) ??
      (facts.accountIsGone(owner) ? 'its ServiceAccount does not exist at present' : null);
    const keptByHelm = facts.keptByHelm.get(refKey(owner));
    for (const item of appliedBy(scan, owner)) {
      const found = remote ? undefined : scan.labelled(cluster, item);
      const others = remote
        ? []
        : (listing.get(`${cluster} ${inventoryId(item)}`) ?? []).filter((each) => each !== owner);
      const { stays, note } = kept
        ? { stays: true, note: `${describeRef(owner)} deletes nothing, because ${kept}` }
        : itemFate(owner, { item, found, others, keptByHelm });
      const fate = fateOf(cluster, item, owner, note && asSentence(note));
      if (stays) orphaned.set(keyOf(fate), fate);
      else prune(fate, remote);
      for (const other of stays || isChartCrd(fate) ? [] : others) {
        losingObjects.set(refKey(other), dependentFate(other, owner, 'Objects that both apply are deleted.'));
      }
    }
    const chart = owner.release?.chartSource && owner.sourceRef && !owner.suspended && view.get(owner.sourceRef);
    if (chart) prune(fateOf(cluster, locate(chart.object), owner, null), false);
  }

  // What goes for any other reason may be pruned while the controllers still run, so a FluxInstance comes last.
  for (const owner of going) if (owner.kind !== 'FluxInstance') follow(owner);
  const followed = new Set([...going].filter(({ kind }) => kind !== 'FluxInstance'));
  const uninstallers = new Map<string, FluxObject>();
  for (const owner of going) {
    if (followed.has(owner)) continue;
    if (owner.kind === 'FluxInstance' && !owner.suspended) uninstallers.set(owner.cluster, owner);
    follow(owner, isApplier(owner.kind) ? uninstallers.get(owner.cluster) : undefined);
  }
  for (const fate of inDeletedContainer) if (!pruned.has(keyOf(fate))) pruned.set(keyOf(fate), fate);

  const labelled: ScanResults['labelled'] = (cluster, item) => scan.labelled(cluster, item);
  const containerOf = containersAmong(local.filter(containsOthers), labelled);
  for (const owner of containerOf ? everything.filter(({ remote }) => !remote) : []) {
    const stays = !going.has(owner);
    for (const item of appliedBy(scan, owner)) {
      const by = containerOf?.(owner.cluster, item);
      if (!by) continue;
      const keeper = stays ? `${describeRef(owner)} applies it` : 'Flux would leave it';
      const fate = fateOf(owner.cluster, item, by, `${keeper}, but its ${by.kind} is deleted.`);
      if (!pruned.has(keyOf(fate))) pruned.set(keyOf(fate), fate);
      if (!stays) continue;
      const note = `Objects that it applies are deleted with that ${by.kind}.`;
      losingObjects.set(refKey(owner), dependentFate(owner, by, note));
    }
  }
  const chartCrdOf = containersAmong(local.filter(isChartCrd), labelled);
  for (const fate of chartCrdOf ? orphaned.values() : []) {
    const by = chartCrdOf?.(fate.cluster, fate);
    const note = 'Flux would leave it, but Helm deletes its CustomResourceDefinition if that is a template.';
    if (by && !pruned.has(keyOf(fate))) pruned.set(keyOf(fate), { ...fate, by, note });
  }
  return {
    going,
    pruned: [...pruned.values()],
    orphaned: [...orphaned.values()].filter((each) => !pruned.has(keyOf(each))),
    losingObjects: [...losingObjects.values()].filter((each) => !going.has(view.get(each)?.object as FluxObject)),
  };
}
