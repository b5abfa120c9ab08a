import type { Deleting, Labelled, Located } from '../../analysis/deletion/scanned-object';
import type { Ref } from '../../api/ref';
import { localKey, sameRef } from '../../flux/ref';
import type { ApiResource } from '../../kube/discovery';
import type { Scope } from './list-metadata';

export type Found = Deleting | Labelled;

export interface ScannedObject {
  object: Found;
  /** When the last read that returned it began, by `performance.now()`. */
  seenAt: number;
}

interface KindStore {
  resource: ApiResource;
  /** Objects of the kind, ordinary ones included, when it was last listed whole. */
  size: number;
  objects: Map<string, ScannedObject>;
}

type Kind = Pick<Located, 'group' | 'kind'>;
type Name = Pick<Located, 'namespace' | 'name'>;

const kindKey = ({ group, kind }: Kind): string => `${group}/${kind}`;
const nameKey = ({ namespace, name }: Name): string => `${namespace}/${name}`;

export const isDeleting = (object: Found): object is Deleting => 'deletedAt' in object;

const isWithin = (object: Name, { namespace, name }: Scope): boolean =>
  (!namespace || object.namespace === namespace) && (!name || object.name === name);

const isUnchanged = (a: Found, b: Found): boolean =>
  !isDeleting(a) &&
  !isDeleting(b) &&
  a.uid === b.uid &&
  a.optOut === b.optOut &&
  a.keep === b.keep &&
  sameRef(a.owner, b.owner);

/** What one cluster's scans have kept: the Terminating and the Flux-labelled. */
export class ScannedObjects {
  private readonly kindStores = new Map<string, KindStore>();
  private readonly owners = new Map<string, { ref: Ref; objects: Set<Labelled> }>();
  readonly deleting = new Set<Deleting>();

  constructor(private readonly onOwnerChange: (owner: Ref) => void) {}

  kindStore(kind: Kind): Readonly<KindStore> | undefined {
    return this.kindStores.get(kindKey(kind));
  }

  resources(): ApiResource[] {
    return [...this.kindStores.values()].map(({ resource }) => resource);
  }

  find(object: Kind & Name): ScannedObject | undefined {
    return this.kindStore(object)?.objects.get(nameKey(object));
  }

  ownerRefs(): Ref[] {
    return [...this.owners.values()].map(({ ref }) => ref);
  }

  appliedBy(owner: Ref): Labelled[] {
    return [...(this.owners.get(localKey(owner))?.objects ?? [])];
  }

  /** The result of one complete read. What a later read has already said stands. */
  record(resource: ApiResource, scope: Scope, found: Found[], read: { startedAt: number; count: number }): void {
    const kindStore = this.kindStores.get(kindKey(resource)) ?? {
      resource,
      size: 0,
      objects: new Map<string, ScannedObject>(),
    };
    this.kindStores.set(kindKey(resource), kindStore);
    kindStore.resource = resource;
    if (!scope.name) kindStore.size = scope.namespace ? Math.max(kindStore.size, read.count) : read.count;
    for (const object of found) {
      const existing = kindStore.objects.get(nameKey(object));
      if (existing && existing.seenAt > read.startedAt) continue;
      if (existing && isUnchanged(existing.object, object)) existing.seenAt = read.startedAt;
      else this.put(kindStore, { object, seenAt: read.startedAt });
    }
    for (const { object, seenAt } of this.within(kindStore, scope))
      if (seenAt < read.startedAt) this.take(kindStore, object);
  }

  /** A read failed, so what it would have covered is only the last known. */
  markStale(kind: Kind, scope: Scope): void {
    const kindStore = this.kindStores.get(kindKey(kind));
    for (const { object } of kindStore ? this.within(kindStore, scope) : [])
      if (isDeleting(object)) object.stale = true;
  }

  forget(kind: Kind, keep: (object: Found) => boolean = () => false): void {
    const kindStore = this.kindStores.get(kindKey(kind));
    if (!kindStore) return;
    for (const { object } of kindStore.objects.values()) if (!keep(object)) this.take(kindStore, object);
    if (kindStore.objects.size === 0) this.kindStores.delete(kindKey(kind));
  }

  private within({ objects }: KindStore, scope: Scope): ScannedObject[] {
    if (!scope.name) return [...objects.values()].filter(({ object }) => isWithin(object, scope));
    const item = objects.get(nameKey({ namespace: scope.namespace ?? '', name: scope.name }));
    return item ? [item] : [];
  }

  private put(kindStore: KindStore, item: ScannedObject): void {
    const { object } = item;
    const existing = kindStore.objects.get(nameKey(object));
    if (existing) this.take(kindStore, existing.object);
    kindStore.objects.set(nameKey(object), item);
    if (isDeleting(object)) return void this.deleting.add(object);
    const owner = this.owners.get(localKey(object.owner)) ?? { ref: object.owner, objects: new Set() };
    this.owners.set(localKey(object.owner), owner);
    // Thousands of objects share one owner.
    object.owner = owner.ref;
    owner.objects.add(object);
    this.onOwnerChange(owner.ref);
  }

  private take(kindStore: KindStore, object: Found): void {
    kindStore.objects.delete(nameKey(object));
    if (isDeleting(object)) return void this.deleting.delete(object);
    const siblings = this.owners.get(localKey(object.owner))?.objects;
    siblings?.delete(object);
    if (siblings?.size === 0) this.owners.delete(localKey(object.owner));
    this.onOwnerChange(object.owner);
  }
}
