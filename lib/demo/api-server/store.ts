import { record } from '../../formats/json';
import { groupOf, type KubeObject, noKindMatch, type ObjectType, sha256, timestamp } from '../cluster';
import { terminatingStatus } from './namespaces';
import { BUILT_IN, type Resource, resourceDefinedBy } from './resources';
import { keyOf, Table } from './table';

const typeKey = ({ apiVersion, kind }: ObjectType): string => `${apiVersion} ${kind}`;
const OWNERS = new Set(['Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet', 'CronJob', 'Job', 'ConfigMap']);

/** One cluster's objects, with the controllers that deletion needs: the garbage collector and the namespace's. */
export class Store {
  version = 1;
  private readonly tables = new Map<string, Table>();
  private readonly uidPrefix: string;

  constructor(
    name: string,
    readonly now: () => number,
  ) {
    this.uidPrefix = sha256(name).slice(0, 8);
    for (const resource of BUILT_IN) this.serve(resource);
  }

  private serve(resource: Resource): Table {
    const table = this.tables.get(typeKey(resource)) ?? new Table(resource);
    this.tables.set(typeKey(resource), table);
    return table;
  }

  all(): Table[] {
    return [...this.tables.values()];
  }

  table(type: ObjectType): Table {
    const table = this.tables.get(typeKey(type));
    if (!table) throw noKindMatch(type);
    return table;
  }

  namespace(name: string): KubeObject | undefined {
    return this.table({ apiVersion: 'v1', kind: 'Namespace' }).objects.get(keyOf(undefined, name));
  }

  newUid(): string {
    return `${this.uidPrefix}-0000-4000-8000-${this.version.toString(16).padStart(12, '0')}`;
  }

  /** Stores the object under a new resource version, or removes it if it is Terminating and nothing holds it. */
  write(draft: KubeObject): KubeObject {
    const { deletionTimestamp, finalizers = [] } = draft.metadata;
    const held = finalizers.length > 0 || (draft.kind === 'Namespace' && this.contentOf(draft).length > 0);
    const deleted = deletionTimestamp !== undefined && !held;
    const object = { ...draft, metadata: { ...draft.metadata, resourceVersion: String(++this.version) } };
    if (object.kind === 'CustomResourceDefinition') {
      if (deleted) this.tables.delete(typeKey(resourceDefinedBy(object)));
      else this.serve(resourceDefinedBy(object));
    }
    this.table(object).commit(object, deleted);
    if (deleted) this.collectGarbage(object);
    return object;
  }

  delete(object: KubeObject): KubeObject {
    const { generation, deletionTimestamp } = object.metadata;
    if (deletionTimestamp) return object;
    const isNamespace = object.kind === 'Namespace';
    const terminating = {
      deletionTimestamp: timestamp(this.now()),
      ...(!isNamespace && { deletionGracePeriodSeconds: 0 }),
      ...(generation && { generation: generation + 1 }),
    };
    const marked = { ...object, metadata: { ...object.metadata, ...terminating } };
    if (!isNamespace) return this.write(marked);
    const written = this.write({ ...marked, status: { phase: 'Terminating' } });
    for (const [, item] of this.contentOf(written)) this.deleteIfPresent(item);
    this.reviewNamespace(object.metadata.name);
    return written;
  }

  private deleteIfPresent(object: KubeObject): void {
    const current = this.table(object).objects.get(keyOf(object.metadata.namespace, object.metadata.name));
    if (current) this.delete(current);
  }

  private contentOf({ metadata }: KubeObject): [Resource, KubeObject][] {
    if (!metadata.deletionTimestamp) return [];
    return this.all().flatMap((table) =>
      table.list(metadata.name).map((item): [Resource, KubeObject] => [table.resource, item]),
    );
  }

  private reviewNamespace(name: string): void {
    const namespace = this.namespace(name);
    if (!namespace?.metadata.deletionTimestamp) return;
    const remaining = this.contentOf(namespace);
    if (remaining.some(([, { metadata }]) => !metadata.deletionTimestamp)) return;
    this.write({ ...namespace, status: terminatingStatus(remaining, timestamp(this.now())) });
  }

  private collectGarbage({ kind, apiVersion, metadata: { uid, namespace } }: KubeObject): void {
    if (OWNERS.has(kind) || groupOf(apiVersion).includes('.')) {
      const objects = this.all().flatMap((table) => [...table.objects.values()]);
      for (const object of objects) {
        if (object.metadata.ownerReferences?.some((owner) => owner.uid === uid)) this.deleteIfPresent(object);
      }
    }
    if (namespace) this.reviewNamespace(namespace);
  }

  /** Events live an hour. */
  expireEvents(): void {
    const oldest = timestamp(this.now() - 3_600_000);
    for (const event of this.table({ apiVersion: 'v1', kind: 'Event' }).list()) {
      if (String(event.lastTimestamp) < oldest) this.delete(event);
    }
  }

  /** Takes over another store's objects, under UIDs of its own. All else is shared, which makes a large fleet cheap. */
  copyFrom(other: Store): void {
    const own = (uid = ''): string => `${this.uidPrefix}${uid.slice(8)}`;
    this.version = other.version;
    for (const source of other.all()) {
      const table = this.serve(source.resource);
      table.compact(this.version);
      for (const [key, applied] of source.applied) table.applied.set(key, applied);
      for (const [key, object] of source.objects) {
        const { uid, ownerReferences } = object.metadata;
        const owners = ownerReferences && {
          ownerReferences: ownerReferences.map((each) => ({ ...each, uid: own(each.uid) })),
        };
        const about = object.kind === 'Event' && {
          involvedObject: { ...record(object.involvedObject), uid: own(String(record(object.involvedObject).uid)) },
        };
        table.objects.set(key, { ...object, ...about, metadata: { ...object.metadata, uid: own(uid), ...owners } });
      }
    }
  }
}
