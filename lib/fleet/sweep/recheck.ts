import pLimit from 'p-limit';
import { resourceName } from '../../analysis/deletion/findings';
import { groupBy } from '../../analysis/deletion/holders';
import type { ApiResource } from '../../kube/discovery';
import type { Found } from './holdings';
import type { Scope } from './list';
import { CONCURRENT_LISTS, type Reading, read } from './sweep';

const MAX_REQUESTS = 40;
/** A request costs about as much as this many objects in a list. */
const OBJECTS_PER_REQUEST = 100;

/** Reads these objects again between sweeps, within a budget. Those not seen for longest go first. */
export async function recheck(reading: Reading, objects: Found[]): Promise<void> {
  const { holdings } = reading;
  const seenAt = (object: Found): number => holdings.find(object)?.seenAt ?? 0;
  const reads: { resource: ApiResource; scope: Scope; age: number }[] = [];
  for (const group of groupBy(objects, (object) => [`${resourceName(object)} ${object.namespace}`]).values()) {
    const [first] = group;
    const shelf = first && holdings.shelf(first);
    if (!shelf) continue;
    const { resource } = shelf;
    const { namespace } = first;
    if (group.length > 2 && shelf.size <= group.length * OBJECTS_PER_REQUEST) {
      reads.push({ resource, scope: { namespace }, age: seenAt(first) });
    } else {
      for (const object of group)
        reads.push({ resource, scope: { namespace, name: object.name }, age: seenAt(object) });
    }
  }
  const due = reads.sort((a, b) => a.age - b.age).slice(0, MAX_REQUESTS);
  // A failed read has marked its objects as stale, and the next sweep reports why.
  await pLimit(CONCURRENT_LISTS).map(due, ({ resource, scope }) => read(reading, resource, scope).catch(() => {}));
}
