import { setTimeout as sleep } from 'node:timers/promises';
import type { Delivery } from '../analysis/commits/commit-search';
import type { Storage } from '../db/storage';
import type { DeliveryStore } from './deliveries';

const MAX_UNWRITTEN = 20_000;
const WRITE_MS = 1000;
/** A commit's page does not wait longer than this for a database that is away. */
const READ_MS = 2000;
const WRITES_PER_PRUNING = 600;

/** Keeps deliveries in the database. One that is away costs only the record. */
export class DeliveryTable implements DeliveryStore {
  private readonly unwritten = new Set<Delivery>();
  private writing: Promise<void> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private writes = 0;

  constructor(
    private readonly storage: Pick<Storage, 'db' | 'leadership'>,
    private readonly retentionMs: number,
    private readonly warn: (error: unknown) => void,
  ) {}

  async read(sha: string | null): Promise<Delivery[]> {
    const open = { OR: [{ applied: false }, { failedAt: { not: null }, failedUntil: null }] };
    const reading = this.storage.db.commitDelivery
      .findMany({ where: sha ? { sha } : open, orderBy: { seenAt: 'asc' }, omit: { seenAt: true } })
      .catch((error: unknown) => void this.warn(error));
    return (await Promise.race([reading, sleep(READ_MS, undefined, { ref: false })])) ?? [];
  }

  write(delivery: Delivery): void {
    if (this.unwritten.size < MAX_UNWRITTEN) this.unwritten.add(delivery);
    this.timer ??= setTimeout(() => void this.flush(), WRITE_MS).unref();
  }

  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.writing = this.writing.then(() => this.writeAll());
    return this.writing;
  }

  private async writeAll(): Promise<void> {
    const { db, leadership } = this.storage;
    // The writer among the replicas sees the same.
    if (leadership.isFollower()) this.unwritten.clear();
    for (const delivery of [...this.unwritten]) {
      this.unwritten.delete(delivery);
      const { cluster, sha } = delivery;
      try {
        const create = { ...delivery, seenAt: Date.now() };
        await db.commitDelivery.upsert({ where: { sha_cluster: { sha, cluster } }, create, update: { ...delivery } });
        if (this.writes++ % WRITES_PER_PRUNING === 0)
          await db.commitDelivery.deleteMany({ where: { seenAt: { lt: Date.now() - this.retentionMs } } });
      } catch (error) {
        this.warn(error);
        return this.write(delivery);
      }
    }
  }
}
