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

export type Outcome = Fate & { group: string };

export const sentence = (text: string): string =>
  `${text.charAt(0).toUpperCase()}${text.slice(1)}`.replace(/\.?$/, '.');

const keyOf = (outcome: Outcome): string => `${outcome.cluster} ${inventoryId(outcome)}`;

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
): { going: Set<FluxObject>; pruned: Outcome[]; orphaned: Outcome[] } {
  const going = new Set(targets);
  const pruned = new Map<string, Outcome>();
  const orphaned = new Map<string, Outcome>();
  const doomed = new Map<string, Ref>();
  /** Flux objects that a Namespace takes with it. */
  const swept: Outcome[] = [];

  function prune(outcome: Outcome, remote: boolean): void {
    if (pruned.has(keyOf(outcome))) return;
    pruned.set(keyOf(outcome), outcome);
    if (remote) return;
    const flux = isFlux(outcome) && view.get(outcome)?.object;
    if (flux) going.add(flux);
    if (!isCore(outcome, 'Namespace')) return;
    const by = toRef(outcome);
    doomed.set(`${outcome.cluster} ${outcome.name}`, by);
    for (const { object } of view.entries(outcome.cluster)) {
      if (object.namespace !== outcome.name) continue;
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
      const outcome = { cluster, group, kind, namespace, name, by: toRef(owner), note: note && sentence(note) };
      if (note) orphaned.set(keyOf(outcome), outcome);
      else prune(outcome, remote);
    }
  }
  for (const outcome of swept) if (!pruned.has(keyOf(outcome))) pruned.set(keyOf(outcome), outcome);
  for (const outcome of orphaned.values()) {
    const by = doomed.get(`${outcome.cluster} ${outcome.namespace}`);
    if (by) pruned.set(keyOf(outcome), { ...outcome, by, note: 'Flux would leave it, but its Namespace is deleted.' });
  }
  return {
    going,
    pruned: [...pruned.values()],
    orphaned: [...orphaned.values()].filter((each) => !pruned.has(keyOf(each))),
  };
}
