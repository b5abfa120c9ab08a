import type { Ref } from '../../api/ref';
import type { Entry } from './entry';
import { type SearchRow, searchRowOf } from './search-row';

export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** The cluster comes last, so that an object's counterparts are its neighbours. */
export const compareRefs = (a: Ref, b: Ref): number =>
  compareText(a.name, b.name) ||
  compareText(a.namespace, b.namespace) ||
  compareText(a.kind, b.kind) ||
  compareText(a.cluster, b.cluster);

/** Every entry of the fleet, kept in order, so that no query has to sort. */
export class NameOrder {
  private sorted: SearchRow[] = [];
  private readonly pending = new Map<string, Entry | undefined>();

  /** With undefined, removes the entry. */
  set(key: string, ref: Ref, entry: Entry | undefined): void {
    const at = this.pending.has(key) ? -1 : this.indexOf(ref);
    if (entry && at >= 0) Object.assign(this.sorted[at] as SearchRow, searchRowOf(entry));
    else if (entry || this.indexOf(ref) >= 0) this.pending.set(key, entry);
    else this.pending.delete(key);
  }

  all(): readonly SearchRow[] {
    if (this.pending.size === 0) return this.sorted;
    const kept = this.sorted.filter(({ entry }) => !this.pending.has(entry.key));
    const added = [...this.pending.values()].filter((entry) => entry !== undefined);
    this.pending.clear();
    added.sort((a, b) => compareRefs(a.resource, b.resource));
    this.sorted = kept.concat(added.map(searchRowOf)).sort(compareRefs);
    return this.sorted;
  }

  private indexOf(ref: Ref): number {
    let [low, high] = [0, this.sorted.length - 1];
    while (low <= high) {
      const middle = (low + high) >>> 1;
      const order = compareRefs(this.sorted[middle] as SearchRow, ref);
      if (order === 0) return middle;
      if (order < 0) low = middle + 1;
      else high = middle - 1;
    }
    return -1;
  }
}
