/** Whether one applied object goes with its owner. Where that is in doubt it goes, and the note says why. */
import { type InventoryItem, inventoryId } from '../../flux/inventory-id';
import type { FluxObject } from '../../flux/object';
import { describeRef, sameRef } from '../../flux/ref';
import { OPT_OUT_MARKS } from './prune-rules';
import type { Labelled } from './scanned-object';

export interface ItemFacts {
  item: InventoryItem;
  /** The live object, if the scan found it. */
  found: Labelled | undefined;
  /** The other owners that list it. */
  others: FluxObject[];
  /** For a release whose stored manifest was read: the inventory ids that it marks `keep`. */
  keptByHelm: ReadonlySet<string> | undefined;
}

interface ItemFate {
  stays: boolean;
  note: string | null;
}

const KEEP = OPT_OUT_MARKS['resource-policy-keep'];
const goes = (note: string | null = null): ItemFate => ({ stays: false, note });
const marked = (mark: string): ItemFate => ({ stays: true, note: `it is marked ${mark}` });

/** Helm deletes all of the stored manifest, whoever has taken an object over, and heeds only a mark in that manifest. */
function withRelease(owner: FluxObject, { item, found, others, keptByHelm }: ItemFacts): ItemFate {
  // Without the manifest: a mark that Helm wrote came from it, unless another release or a failed upgrade came between.
  const writtenByThis =
    found?.keep === 'by-helm' &&
    sameRef(found.owner, owner) &&
    !others.some(({ release }) => release) &&
    (owner.release?.history[0]?.status ?? 'deployed') === 'deployed';
  if (keptByHelm ? keptByHelm.has(inventoryId(item)) : writtenByThis) return marked(KEEP);
  if (found?.keep) {
    const where = keptByHelm ? 'which lacks it' : 'and it is not known to be there';
    return goes(`it is marked ${KEEP}, but Helm heeds that only in this release's stored manifest, ${where}`);
  }
  return goes(others.length > 0 ? 'another owner lists it too, but Helm deletes it whoever owns it' : null);
}

/** The other controllers delete what carries their labels and does not opt out. */
function withLabels(owner: FluxObject, { found }: ItemFacts): ItemFate {
  // A release's labels and marks hide those of a Kustomization that lists the object too.
  const comparable = found?.owner.kind === owner.kind ? found : undefined;
  if (comparable && !sameRef(comparable.owner, owner)) {
    return goes(
      `it is labelled for another ${owner.kind} just now, but each run of ${describeRef(owner)} takes it back`,
    );
  }
  if (comparable?.optOut) return marked(OPT_OUT_MARKS[comparable.optOut]);
  return goes(found?.keep ? `it is marked ${KEEP}, which only Helm heeds` : null);
}

export const itemFate = (owner: FluxObject, facts: ItemFacts): ItemFate =>
  owner.release ? withRelease(owner, facts) : withLabels(owner, facts);
