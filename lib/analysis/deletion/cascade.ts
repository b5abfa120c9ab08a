import type { Ref } from '../../api/ref';
import type { Fate } from '../../api/removal';
import { type InventoryItem, inventoryId, parseInventoryId } from '../../flux/inventory';
import type { FluxObject } from '../../flux/object';
import { describeRef, refKey, sameRef, toRef } from '../../flux/ref';
import type { FleetView } from '../view/fleet-view';
import { takersAmong } from './collateral';
import { dependentFate } from './dependents';
import { isCore, isFlux, type Labelled, locate } from './findings';
import { groupBy } from './holders';
import { OPT_OUT_MARKS, whyKept } from './prune-rules';

/** What the sweep knows of the objects that Flux applied. */
export interface Marks {
  isSwept(cluster: string): boolean;
  appliedBy(owner: Ref): Labelled[];
  labelled(cluster: string, item: InventoryItem): Labelled | undefined;
}

export const sentence = (text: string): string =>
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
  bereft: Fate[];
}

const appliedBy = (marks: Marks, owner: FluxObject): InventoryItem[] =>
  owner.inventory?.flatMap((id) => parseInventoryId(id) ?? []) ?? (owner.remote ? [] : marks.appliedBy(owner));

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
  marks: Marks,
  targets: FluxObject[],
  accountIsGone: (owner: FluxObject) => boolean = () => false,
): Cascade {
  const going = new Set(targets);
  const pruned = new Map<string, Fate>();
  const orphaned = new Map<string, Fate>();
  /** Those of the pruned that are on the owner's own cluster. */
  const local: Fate[] = [];
  const clusters = [...new Set(targets.map(({ cluster }) => cluster))];
  const everything = clusters.flatMap((cluster) => [...view.entries(cluster)].map(({ object }) => object));
  const residents = groupBy(everything, ({ cluster, namespace }) => [`${cluster} ${namespace}`]);
  /** Flux objects that a Namespace takes with it. */
  const swept: Fate[] = [];

  function prune(fate: Fate, remote: boolean): void {
    if (pruned.has(keyOf(fate))) return;
    pruned.set(keyOf(fate), fate);
    if (remote) return;
    local.push(fate);
    const flux = isFlux(fate) && view.get(fate)?.object;
    if (flux) going.add(flux);
    if (!isCore(fate, 'Namespace')) return;
    for (const object of residents.get(`${fate.cluster} ${fate.name}`) ?? []) {
      going.add(object);
      swept.push(fateOf(object.cluster, locate(object), fate, null));
    }
  }

  for (const owner of going) {
    const { cluster, remote } = owner;
    for (const item of appliedBy(marks, owner)) {
      const note = whyStays(owner, remote ? undefined : marks.labelled(cluster, item), accountIsGone(owner));
      const fate = fateOf(cluster, item, owner, note && sentence(note));
      if (note) orphaned.set(keyOf(fate), fate);
      else prune(fate, remote);
    }
    const chart = owner.release?.chartSource && owner.sourceRef && !owner.suspended && view.get(owner.sourceRef);
    if (chart) prune(fateOf(cluster, locate(chart.object), owner, null), false);
  }
  for (const fate of swept) if (!pruned.has(keyOf(fate))) pruned.set(keyOf(fate), fate);

  const bereft = new Map<string, Fate>();
  const takerOf = takersAmong(local, (cluster, item) => marks.labelled(cluster, item));
  for (const owner of takerOf ? everything.filter(({ remote }) => !remote) : []) {
    const stays = !going.has(owner);
    for (const item of appliedBy(marks, owner)) {
      const by = takerOf?.(owner.cluster, item);
      if (!by) continue;
      const keeper = stays ? `${describeRef(owner)} applies it` : 'Flux would leave it';
      const fate = fateOf(owner.cluster, item, by, `${keeper}, but its ${by.kind} is deleted.`);
      if (!pruned.has(keyOf(fate))) pruned.set(keyOf(fate), fate);
      if (!stays) continue;
      const note = `Objects that it applies are deleted with that ${by.kind}.`;
      bereft.set(`${refKey(owner)} ${refKey(by)}`, dependentFate(owner, by, note));
    }
  }
  return {
    going,
    pruned: [...pruned.values()],
    orphaned: [...orphaned.values()].filter((each) => !pruned.has(keyOf(each))),
    bereft: [...bereft.values()],
  };
}
