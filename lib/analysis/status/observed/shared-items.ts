import { isDeepStrictEqual } from 'node:util';
import type { FluxObject } from '../../../flux/object';
import { Backlinks } from '../../view/backlinks';

const CRD = '_apiextensions.k8s.io_CustomResourceDefinition';

/**
 * The ids that an owner applies and would delete. Helm lists the CRDs of a chart's crds folder and never deletes them,
 * and a FluxInstance marks its objects so that Kustomizations pass over them.
 */
function ownedIds(object: FluxObject | undefined): readonly string[] {
  if (!object?.inventory || object.remote || object.kind === 'FluxInstance') return [];
  return object.release ? object.inventory.filter((id) => !id.endsWith(CRD)) : object.inventory;
}

/** The objects that several inventories of one cluster list. */
export class SharedItems {
  /** Nearly every id has one owner, and a Set for each would take several times the memory. */
  private readonly owners = new Map<string, string | Set<string>>();
  private readonly sharedIds = new Backlinks();

  /** Gives the keys of those that share something with it, or did until now. */
  noteChange(key: string, before: FluxObject | undefined, after: FluxObject | undefined): string[] {
    const sharers = [...this.othersOf(key).keys()];
    const [was, is] = [ownedIds(before), ownedIds(after)];
    if (isDeepStrictEqual(was, is)) return sharers;
    for (const id of was) this.remove(id, key);
    for (const id of is) this.add(id, key);
    return [...sharers, ...this.othersOf(key).keys()];
  }

  /** The ids that it shares, by the key of each other owner. */
  othersOf(key: string): Map<string, string[]> {
    const others = new Map<string, string[]>();
    for (const id of this.sharedIds.of(key)) {
      for (const other of this.owners.get(id) as Set<string>) {
        if (other !== key) others.get(other)?.push(id) ?? others.set(other, [id]);
      }
    }
    return others;
  }

  private add(id: string, key: string): void {
    const known = this.owners.get(id) ?? key;
    if (known === key) return void this.owners.set(id, key);
    if (typeof known === 'string') this.sharedIds.add(known, id);
    this.owners.set(id, (typeof known === 'string' ? new Set([known]) : known).add(key));
    this.sharedIds.add(key, id);
  }

  private remove(id: string, key: string): void {
    const known = this.owners.get(id);
    if (known === key) this.owners.delete(id);
    if (typeof known !== 'object' || !known.delete(key)) return;
    this.sharedIds.delete(key, id);
    const [last] = known;
    if (known.size > 1 || last === undefined) return;
    this.owners.set(id, last);
    this.sharedIds.delete(last, id);
  }
}
