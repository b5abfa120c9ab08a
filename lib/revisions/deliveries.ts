import { LRUCache } from 'lru-cache';
import type { Delivery } from '../analysis/commits/commit-search';
import type { ClusterProgress } from '../api/commit';
import { msOrNull } from '../formats/time';

/** Of the commits that a cluster has not applied, older ones are no longer followed. */
const MAX_OPEN = 100;
/** A commit that was seen on its way this recently was applied just now, whatever Flux's own times say. */
const WITNESSED_MS = 30_000;

export interface DeliveryStore {
  /** With null, those that are open. */
  read(sha: string | null): Promise<Delivery[]>;
  write(delivery: Delivery): void;
}

type ByCluster = Map<string, Delivery>;

export const UNAPPLIED: Omit<Delivery, 'cluster' | 'sha'> = {
  fetchedAt: null,
  applied: false,
  appliedAt: null,
  appliedWith: null,
  failedAt: null,
  failedUntil: null,
};

export const isOpen = ({ applied, failedAt, failedUntil }: Delivery): boolean =>
  !applied || (failedAt !== null && failedUntil === null);

/** What became of each commit on each cluster. */
export class Deliveries {
  /** By cluster and SHA, oldest first: those that are open, and the latest, which may yet fail. */
  readonly followed = new Map<string, Map<string, Delivery>>();
  private readonly bySha = new LRUCache<string, Promise<ByCluster>>({ max: 2000 });
  private readonly seenOpenAt = new WeakMap<Delivery, number>();

  constructor(
    private readonly store: DeliveryStore,
    private readonly changed: () => void,
  ) {}

  async load(): Promise<void> {
    for (const delivery of await this.store.read(null)) this.follow(delivery);
  }

  /** A lookup by cluster. */
  async of(sha: string): Promise<(cluster: string) => (Delivery & { open: boolean }) | undefined> {
    const stored = await this.stored(sha);
    return (cluster) => {
      const followed = this.followed.get(cluster)?.get(sha);
      const delivery = followed ?? stored.get(cluster);
      return delivery && { ...delivery, open: followed !== undefined && isOpen(followed) };
    };
  }

  /** Follows the commits of one fetch, oldest first. `fetchedAt` is null where the fetch itself was not seen. */
  async begin(cluster: string, shas: string[], fetchedAt: number | null): Promise<void> {
    const stored = await Promise.all(shas.map((sha) => this.stored(sha)));
    for (const [at, sha] of shas.entries()) {
      const known = this.followed.get(cluster)?.get(sha) ?? stored[at]?.get(cluster);
      const delivery = known ?? { ...UNAPPLIED, cluster, sha, fetchedAt };
      stored[at]?.set(cluster, delivery);
      this.follow(delivery);
      if (!known) this.store.write(delivery);
    }
  }

  /** Notes where a commit has been found to be. `head` is the commit that its source holds. Tells whether that is news. */
  note(sha: string, progress: ClusterProgress, head: string | null, now: number): boolean {
    const { name, state, stale, objects, untouched } = progress;
    const followed = this.followed.get(name);
    const delivery = followed?.get(sha);
    if (!delivery || stale || state === 'unknown') return false;
    const before = JSON.stringify(delivery);
    const witnessed = now - (this.seenOpenAt.get(delivery) ?? Number.NEGATIVE_INFINITY) < WITNESSED_MS;
    if (state === 'failed') {
      const times = objects.flatMap((object) => (object.state === 'failed' && msOrNull(object.at)) || []);
      delivery.failedAt ??= Math.min(now, ...times);
      delivery.failedUntil = null;
    } else if (state === 'applied') {
      const appliedAt = witnessed ? now : msOrNull(progress.appliedAt);
      if (delivery.failedAt !== null) delivery.failedUntil ??= appliedAt ?? now;
      if (!delivery.applied && !untouched)
        Object.assign(delivery, { appliedAt, appliedWith: head === sha ? null : head });
      delivery.applied = true;
    }
    if (state !== 'applied') this.seenOpenAt.set(delivery, now);
    // A force-push takes a commit away again.
    if (state === 'not-fetched' || (!isOpen(delivery) && head !== sha)) followed?.delete(sha);
    if (JSON.stringify(delivery) === before) return false;
    this.store.write(delivery);
    void this.stored(sha).then((stored) => stored.set(name, delivery));
    this.changed();
    return true;
  }

  private follow(delivery: Delivery): void {
    const followed = this.followed.get(delivery.cluster) ?? new Map<string, Delivery>();
    this.followed.set(delivery.cluster, followed.set(delivery.sha, delivery));
    for (const sha of [...followed.keys()].slice(0, -MAX_OPEN)) followed.delete(sha);
  }

  private stored(sha: string): Promise<ByCluster> {
    const stored =
      this.bySha.get(sha) ?? this.store.read(sha).then((rows) => new Map(rows.map((row) => [row.cluster, row])));
    this.bySha.set(sha, stored);
    return stored;
  }
}
