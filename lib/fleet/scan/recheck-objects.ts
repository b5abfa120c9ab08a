import pLimit from 'p-limit';
import { resourceName } from '../../analysis/deletion/scanned-object';
import { groupBy } from '../../formats/collections';
import type { ApiResource } from '../../kube/discovery';
import type { Scope } from './list-metadata';
import { CONCURRENT_LISTS, read, type ScanTarget } from './scan-cluster';
import type { Found } from './scanned-objects';

const MAX_REQUESTS = 40;
/** A request costs about as much as this many objects in a list. */
const OBJECTS_PER_REQUEST = 100;

/** Reads these objects again between scans, within a budget. Those not seen for longest go first. */
export async function recheck(target: ScanTarget, objects: Found[]): Promise<void> {
  const { scanned } = target;
  const seenAt = (object: Found): number => scanned.find(object)?.seenAt ?? 0;
  const reads: { resource: ApiResource; scope: Scope; age: number }[] = [];
  for (const group of groupBy(objects, (object) => [`${resourceName(object)} ${object.namespace}`]).values()) {
    const [first] = group;
    const kindStore = first && scanned.kindStore(first);
    if (!kindStore) continue;
    const { resource } = kindStore;
    const { namespace } = first;
    if (group.length > 2 && kindStore.size <= group.length * OBJECTS_PER_REQUEST) {
      reads.push({ resource, scope: { namespace }, age: seenAt(first) });
    } else {
      for (const object of group)
        reads.push({ resource, scope: { namespace, name: object.name }, age: seenAt(object) });
    }
  }
  const due = reads.sort((a, b) => a.age - b.age).slice(0, MAX_REQUESTS);
  // A failed read has marked its objects as stale, and the next scan reports why.
  await pLimit(CONCURRENT_LISTS).map(due, ({ resource, scope }) => read(target, resource, scope).catch(() => {}));
}
