import type { KubeObject } from '../cluster';
import type { Resource } from './resources';

export interface Change {
  version: number;
  /** For a deletion, the last state. */
  object: KubeObject;
  previous: KubeObject | undefined;
  deleted: boolean;
}

/** How many changes a watch can resume across; before them it gets 410. */
const WATCH_WINDOW = 200;

export const keyOf = (namespace: string | undefined, name: string): string => `${namespace ?? ''}/${name}`;

/** The objects of one kind, and their latest changes. Stored objects are never changed, so they can be shared. */
export class Table {
  readonly objects = new Map<string, KubeObject>();
  /** What each field manager last applied to each object. */
  readonly applied = new Map<string, Record<string, KubeObject>>();
  readonly listeners = new Set<(change: Change) => void>();
  private changes: Change[] = [];
  private forgotten = 0;

  constructor(readonly resource: Resource) {}

  commit(object: KubeObject, deleted: boolean): void {
    const key = keyOf(object.metadata.namespace, object.metadata.name);
    const change = {
      version: Number(object.metadata.resourceVersion),
      object,
      previous: this.objects.get(key),
      deleted,
    };
    if (deleted) {
      this.objects.delete(key);
      this.applied.delete(key);
    } else {
      this.objects.set(key, object);
    }
    this.changes.push(change);
    if (this.changes.length > WATCH_WINDOW) this.forgotten = this.changes.shift()?.version ?? 0;
    for (const listener of this.listeners) listener(change);
  }

  /** The changes after a version; null if some are no longer kept. */
  since(version: number): Change[] | null {
    return version < this.forgotten ? null : this.changes.filter((change) => change.version > version);
  }

  compact(version: number): void {
    this.changes = [];
    this.forgotten = version;
  }

  /** In etcd's order. */
  list(namespace?: string): KubeObject[] {
    const keys = [...this.objects.keys()].filter((key) => !namespace || key.startsWith(`${namespace}/`));
    return keys.sort().flatMap((key) => this.objects.get(key) ?? []);
  }
}
