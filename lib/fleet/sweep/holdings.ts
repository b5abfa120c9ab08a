import type { Deleting, Labelled, Located } from '../../analysis/deletion/findings';
import type { Ref } from '../../api/ref';
import { localKey, sameRef } from '../../flux/ref';
import type { ApiResource } from '../../kube/discovery';
import type { Scope } from './list';

export type Found = Deleting | Labelled;

export interface Holding {
  object: Found;
  /** When the last read that returned it began, by `performance.now()`. */
  seenAt: number;
}

interface Shelf {
  resource: ApiResource;
  /** Objects of the kind, ordinary ones included, when it was last listed whole. */
  size: number;
  objects: Map<string, Holding>;
}

type Kind = Pick<Located, 'group' | 'kind'>;
type Name = Pick<Located, 'namespace' | 'name'>;

const kindKey = ({ group, kind }: Kind): string => `${group}/${kind}`;
const nameKey = ({ namespace, name }: Name): string => `${namespace}/${name}`;

export const isDeleting = (object: Found): object is Deleting => 'deletedAt' in object;

const isWithin = (object: Name, { namespace, name }: Scope): boolean =>
  (!namespace || object.namespace === namespace) && (!name || object.name === name);

const isUnchanged = (a: Found, b: Found): boolean =>
  !isDeleting(a) && !isDeleting(b) && a.uid === b.uid && a.optOut === b.optOut && sameRef(a.owner, b.owner);

/** What one cluster's sweeps have kept: the Terminating and the Flux-labelled. */
export class Holdings {
  private readonly shelves = new Map<string, Shelf>();
  private readonly owners = new Map<string, { ref: Ref; objects: Set<Labelled> }>();
  readonly deleting = new Set<Deleting>();

  constructor(private readonly onOwnerChange: (owner: Ref) => void) {}

  shelf(kind: Kind): Readonly<Shelf> | undefined {
    return this.shelves.get(kindKey(kind));
  }

  resources(): ApiResource[] {
    return [...this.shelves.values()].map(({ resource }) => resource);
  }

  find(object: Kind & Name): Holding | undefined {
    return this.shelf(object)?.objects.get(nameKey(object));
  }

  ownerRefs(): Ref[] {
    return [...this.owners.values()].map(({ ref }) => ref);
  }

  appliedBy(owner: Ref): Labelled[] {
    return [...(this.owners.get(localKey(owner))?.objects ?? [])];
  }

  /** The result of one complete read. What a later read has already said stands. */
  record(resource: ApiResource, scope: Scope, found: Found[], read: { startedAt: number; count: number }): void {
    const shelf = this.shelves.get(kindKey(resource)) ?? { resource, size: 0, objects: new Map<string, Holding>() };
    this.shelves.set(kindKey(resource), shelf);
    shelf.resource = resource;
    if (!scope.name) shelf.size = scope.namespace ? Math.max(shelf.size, read.count) : read.count;
    for (const object of found) {
      const known = shelf.objects.get(nameKey(object));
      if (known && known.seenAt > read.startedAt) continue;
      if (known && isUnchanged(known.object, object)) known.seenAt = read.startedAt;
      else this.put(shelf, { object, seenAt: read.startedAt });
    }
    for (const { object, seenAt } of this.within(shelf, scope)) if (seenAt < read.startedAt) this.take(shelf, object);
  }

  /** A read failed, so what it would have covered is only the last known. */
  doubt(kind: Kind, scope: Scope): void {
    const shelf = this.shelves.get(kindKey(kind));
    for (const { object } of shelf ? this.within(shelf, scope) : []) if (isDeleting(object)) object.stale = true;
  }

  forget(kind: Kind, keep: (object: Found) => boolean = () => false): void {
    const shelf = this.shelves.get(kindKey(kind));
    if (!shelf) return;
    for (const { object } of shelf.objects.values()) if (!keep(object)) this.take(shelf, object);
    if (shelf.objects.size === 0) this.shelves.delete(kindKey(kind));
  }

  private within({ objects }: Shelf, scope: Scope): Holding[] {
    if (!scope.name) return [...objects.values()].filter(({ object }) => isWithin(object, scope));
    const holding = objects.get(nameKey({ namespace: scope.namespace ?? '', name: scope.name }));
    return holding ? [holding] : [];
  }

  private put(shelf: Shelf, holding: Holding): void {
    const { object } = holding;
    const known = shelf.objects.get(nameKey(object));
    if (known) this.take(shelf, known.object);
    shelf.objects.set(nameKey(object), holding);
    if (isDeleting(object)) return void this.deleting.add(object);
    const owner = this.owners.get(localKey(object.owner)) ?? { ref: object.owner, objects: new Set() };
    this.owners.set(localKey(object.owner), owner);
    // Thousands of objects share one owner.
    object.owner = owner.ref;
    owner.objects.add(object);
    this.onOwnerChange(owner.ref);
  }

  private take(shelf: Shelf, object: Found): void {
    shelf.objects.delete(nameKey(object));
    if (isDeleting(object)) return void this.deleting.delete(object);
    const siblings = this.owners.get(localKey(object.owner))?.objects;
    siblings?.delete(object);
    if (siblings?.size === 0) this.owners.delete(localKey(object.owner));
    this.onOwnerChange(object.owner);
  }
}
