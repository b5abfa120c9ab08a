import type { Fetch } from '../analysis/lag/fetch-log';
import type { Storage } from '../db/storage';

const MAX_ROWS = 20_000;
const BATCH = 500;
const RETRY_MS = 5000;

/** Keeps the latest fetches, so that the order of revisions survives a restart. */
export class FetchStore {
  private pending: Fetch[] = [];
  private writing: Promise<void> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private written = 0;

  constructor(
    private readonly storage: Pick<Storage, 'db' | 'leadership'>,
    private readonly retentionMs: number,
    private readonly warn: (error: unknown) => void,
  ) {}

  /** Oldest first. A database that is away costs only this memory. */
  async load(): Promise<Fetch[]> {
    try {
      const rows = await this.storage.db.revisionFetch.findMany({
        where: { seenAt: { gte: Date.now() - this.retentionMs } },
        orderBy: { id: 'desc' },
        take: MAX_ROWS,
      });
      return rows.reverse().map(({ id: _, cluster, kind, namespace, name, ...fetch }) => ({
        ...fetch,
        source: { cluster, kind, namespace, name },
      }));
    } catch (error) {
      this.warn(error);
      return [];
    }
  }

  add(fetch: Fetch): void {
    if (this.pending.length < MAX_ROWS) this.pending.push(fetch);
    this.timer ??= setTimeout(() => void this.flush(), 0);
  }

  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.writing = this.writing.then(() => this.write());
    return this.writing;
  }

  async stop(): Promise<void> {
    await this.flush();
    clearTimeout(this.timer);
  }

  private async write(): Promise<void> {
    const { db, leadership } = this.storage;
    // The writer among the replicas sees the same fetches.
    if (leadership.isFollower()) this.pending = [];
    try {
      while (this.pending.length > 0) {
        const batch = this.pending.slice(0, BATCH);
        await db.revisionFetch.createMany({ data: batch.map(({ source, ...fetch }) => ({ ...source, ...fetch })) });
        this.pending.splice(0, batch.length);
        if (this.written++ % 100 === 0) await this.prune();
        await new Promise(setImmediate);
      }
    } catch (error) {
      this.warn(error);
      this.timer ??= setTimeout(() => void this.flush(), RETRY_MS).unref();
    }
  }

  private async prune(): Promise<void> {
    const { revisionFetch } = this.storage.db;
    const last = await revisionFetch.findFirst({ orderBy: { id: 'desc' }, select: { id: true } });
    const tooMany = { id: { lte: (last?.id ?? 0) - MAX_ROWS } };
    await revisionFetch.deleteMany({ where: { OR: [tooMany, { seenAt: { lt: Date.now() - this.retentionMs } }] } });
  }
}
