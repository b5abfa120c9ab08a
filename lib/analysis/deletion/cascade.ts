import type { Ref } from '../../api/ref';
import type { Fate } from '../../api/removal';
import { type InventoryItem, inventoryId, parseInventoryId } from '../../flux/inventory';
import type { FluxObject } from '../../flux/object';
import { describeRef, sameRef, toRef } from '../../flux/ref';
import type { FleetView } from '../view';
import { isCore, isFlux, type Labelled, locate } from './findings';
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
function whyStays(owner: FluxObject, found: Labelled | undefined): string | null {
  const kept = whyKept(owner);
  if (kept) return `${describeRef(owner)} deletes nothing, because ${kept}`;
  if (found?.optOut) return `it is marked ${OPT_OUT_MARKS[found.optOut]}`;
  // A release's objects carry its labels, even where a Kustomization lists them too.
  if (found && found.owner.kind === owner.kind && !sameRef(found.owner, owner))
    return `it now belongs to ${describeRef(found.owner)}`;
  return null;
}

/** Follows a deletion down through inventories and Namespaces. */
export function cascade(
  view: FleetView,
  marks: Marks,
  targets: FluxObject[],
): { going: Set<FluxObject>; pruned: Fate[]; orphaned: Fate[] } {
  const going = new Set(targets);
  const pruned = new Map<string, Fate>();
  const orphaned = new Map<string, Fate>();
  const doomed = new Map<string, Ref>();
  /** Flux objects that a Namespace takes with it. */
  const swept: Fate[] = [];

  function prune(fate: Fate, remote: boolean): void {
    if (pruned.has(keyOf(fate))) return;
    pruned.set(keyOf(fate), fate);
    if (remote) return;
    const flux = isFlux(fate) && view.get(fate)?.object;
    if (flux) going.add(flux);
    if (!isCore(fate, 'Namespace')) return;
    const by = toRef(fate);
    doomed.set(`${fate.cluster} ${fate.name}`, by);
    for (const { object } of view.entries(fate.cluster)) {
      if (object.namespace !== fate.name) continue;
      going.add(object);
      swept.push({ ...toRef(object), group: locate(object).group, by, note: null });
    }
  }

  for (const owner of going) {
    const { cluster, remote } = owner;
    const items =
      owner.inventory?.flatMap((id) => parseInventoryId(id) ?? []) ?? (remote ? [] : marks.appliedBy(owner));
    for (const item of items) {
      const { group, kind, namespace, name } = item;
      const note = whyStays(owner, remote ? undefined : marks.labelled(cluster, item));
      const fate = { cluster, group, kind, namespace, name, by: toRef(owner), note: note && sentence(note) };
      if (note) orphaned.set(keyOf(fate), fate);
      else prune(fate, remote);
    }
  }
  for (const fate of swept) if (!pruned.has(keyOf(fate))) pruned.set(keyOf(fate), fate);
  for (const fate of orphaned.values()) {
    const by = doomed.get(`${fate.cluster} ${fate.namespace}`);
    if (by) pruned.set(keyOf(fate), { ...fate, by, note: 'Flux would leave it, but its Namespace is deleted.' });
  }
  return {
    going,
    pruned: [...pruned.values()],
    orphaned: [...orphaned.values()].filter((each) => !pruned.has(keyOf(each))),
  };
}
