import type { Ref } from '../../api/ref';
import type { Fate } from '../../api/removal';
import { type InventoryItem, inventoryId, parseInventoryId } from '../../flux/inventory-id';
import type { FluxObject } from '../../flux/object';
import { describeRef, refKey, sameRef, toRef } from '../../flux/ref';
import { groupBy } from '../../formats/collections';
import type { FleetView } from '../view/fleet-view';
import { dependentFate } from './affected-dependents';
import { containersAmong } from './namespace-and-crd-contents';
import { OPT_OUT_MARKS, whyKept } from './prune-rules';
import { isCore, isFlux, type Labelled, locate } from './scanned-object';

/** What the scan knows of the objects that Flux applied. */
export interface ScanResults {
  isScanned(cluster: string): boolean;
  appliedBy(owner: Ref): Labelled[];
  labelled(cluster: string, item: InventoryItem): Labelled | undefined;
}

export const asSentence = (text: string): string =>
  `${text.charAt(0).toUpperCase()}${text.slice(1)}`.replace(/\.?$/, '.');

const keyOf = (fate: Fate): string => `${fate.cluster} ${inventoryId(fate)}`;

/** Why this object outlives its owner; null if it does not. */
function whyStays(owner: FluxObject, found: Labelled | undefined, accountGone: boolean): string | null {
  const kept = whyKept(owner) ?? (accountGone && 'its ServiceAccount does not exist at present');
  if (kept) return `${describeRef(owner)} deletes nothing, because ${kept}`;
  // A release's objects carry its labels and marks, even where a Kustomization lists them too.
  if (found?.owner.kind !== owner.kind) return null;
  // Helm deletes all of a release's stored manifest, whoever has taken an object over since.
  if (!sameRef(found.owner, owner)) return owner.release ? null : `it now belongs to ${describeRef(found.owner)}`;
  return found.optOut && `it is marked ${OPT_OUT_MARKS[found.optOut]}`;
}

export interface Cascade {
  going: Set<FluxObject>;
  pruned: Fate[];
  orphaned: Fate[];
  /** Owners that stay, and lose objects to a Namespace or a CRD that goes. */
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
export function cascade(
  view: FleetView,
  scan: ScanResults,
  targets: FluxObject[],
  accountIsGone: (owner: FluxObject) => boolean = () => false,
): Cascade {
  const going = new Set(targets);
  const pruned = new Map<string, Fate>();
  const orphaned = new Map<string, Fate>();
  /** The pruned objects that are on the owner's own cluster. */
  const local: Fate[] = [];
  const clusters = [...new Set(targets.map(({ cluster }) => cluster))];
  const everything = clusters.flatMap((cluster) => [...view.entries(cluster)].map(({ object }) => object));
  const byNamespace = groupBy(everything, ({ cluster, namespace }) => [`${cluster} ${namespace}`]);
  /** Flux objects that a Namespace takes with it. */
  const inDeletedNamespace: Fate[] = [];

  function prune(fate: Fate, remote: boolean): void {
    if (pruned.has(keyOf(fate))) return;
    pruned.set(keyOf(fate), fate);
    if (remote) return;
    local.push(fate);
    const flux = isFlux(fate) && view.get(fate)?.object;
    if (flux) going.add(flux);
    if (!isCore(fate, 'Namespace')) return;
    for (const object of byNamespace.get(`${fate.cluster} ${fate.name}`) ?? []) {
      going.add(object);
      inDeletedNamespace.push(fateOf(object.cluster, locate(object), fate, null));
    }
  }

  for (const owner of going) {
    const { cluster, remote } = owner;
    for (const item of appliedBy(scan, owner)) {
      const note = whyStays(owner, remote ? undefined : scan.labelled(cluster, item), accountIsGone(owner));
      const fate = fateOf(cluster, item, owner, note && asSentence(note));
      if (note) orphaned.set(keyOf(fate), fate);
      else prune(fate, remote);
    }
    const chart = owner.release?.chartSource && owner.sourceRef && !owner.suspended && view.get(owner.sourceRef);
    if (chart) prune(fateOf(cluster, locate(chart.object), owner, null), false);
  }
  for (const fate of inDeletedNamespace) if (!pruned.has(keyOf(fate))) pruned.set(keyOf(fate), fate);

  const losingObjects = new Map<string, Fate>();
  const containerOf = containersAmong(local, (cluster, item) => scan.labelled(cluster, item));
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
      losingObjects.set(`${refKey(owner)} ${refKey(by)}`, dependentFate(owner, by, note));
    }
  }
  return {
    going,
    pruned: [...pruned.values()],
    orphaned: [...orphaned.values()].filter((each) => !pruned.has(keyOf(each))),
    losingObjects: [...losingObjects.values()],
  };
}
