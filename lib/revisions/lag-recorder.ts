import { randomUUID } from 'node:crypto';
import { lagSamplesOn, type Span } from '../analysis/lag/lag-timeline';
import type { FleetView } from '../analysis/view/fleet-view';
import type { Storage } from '../db/storage';
import { refKey } from '../flux/ref';
import { groupBy } from '../formats/collections';
import { DAY } from '../formats/time';

const SAMPLE_MS = 15_000;
/** A longer pause between two samples, such as a laptop's sleep, was not watched. */
const MAX_PAUSE_MS = 4 * SAMPLE_MS;
const SAMPLES_PER_WRITE = 4;
const KEPT_MS = 31 * DAY;
const MAX_UNWRITTEN = 20_000;
const BATCH = 500;

type Row = Span & { id: string };

/** Records lag over time, as one row for each stretch in which a source's lag stayed of one kind. */
export class LagRecorder {
  private open = new Map<string, Row>();
  /** The spans that the database lacks, or has with an earlier end. */
  private readonly unwritten = new Map<string, Row>();
  private readonly stored = new WeakSet<Row>();
  private writing: Promise<void> = Promise.resolve();
  private samples = 0;
  private writes = 0;
  private readonly timer = setInterval(() => {
    this.sample(Date.now());
    if (++this.samples % SAMPLES_PER_WRITE === 0) void this.flush();
  }, SAMPLE_MS).unref();

  constructor(
    private readonly view: FleetView,
    private readonly storage: Pick<Storage, 'db' | 'leadership'>,
    private readonly retentionMs: number,
    private readonly warn: (error: unknown) => void,
  ) {}

  sample(now: number): void {
    const open = new Map<string, Row>();
    for (const reading of this.view.clusters().flatMap(({ name }) => lagSamplesOn(this.view, name))) {
      const key = refKey(reading);
      const last = this.open.get(key);
      const goesOn = last?.since === reading.since && last.overdue === reading.overdue && now - last.to <= MAX_PAUSE_MS;
      const row = goesOn ? last : { ...reading, id: randomUUID(), from: now, to: now };
      row.to = now;
      open.set(key, row);
      if (this.unwritten.size < MAX_UNWRITTEN) this.unwritten.set(row.id, row);
    }
    this.open = open;
  }

  /** All that reach past a moment, the present included. */
  async since(from: number): Promise<Span[]> {
    this.sample(Date.now());
    const recent = [...this.unwritten.values()];
    return [...(await this.storage.db.lagSpan.findMany({ where: { to: { gte: from } } })), ...recent];
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.sample(Date.now());
    await this.flush();
  }

  private flush(): Promise<void> {
    this.writing = this.writing.then(() => this.write()).catch(this.warn);
    return this.writing;
  }

  private async write(): Promise<void> {
    const { db, leadership } = this.storage;
    if (leadership.isFollower()) this.unwritten.clear();
    const byEnd = groupBy(this.unwritten.values(), (row) => [row.to]);
    for (const [to, rows] of byEnd) {
      for (let at = 0; at < rows.length; at += BATCH) {
        const batch = rows.slice(at, at + BATCH);
        const ids = batch.map(({ id }) => id);
        const fresh = batch.filter((row) => !this.stored.has(row));
        if (fresh.length < batch.length) await db.lagSpan.updateMany({ where: { id: { in: ids } }, data: { to } });
        // A write whose answer was lost may have stored them already.
        if (fresh.length > 0) await db.lagSpan.deleteMany({ where: { id: { in: fresh.map(({ id }) => id) } } });
        if (fresh.length > 0) await db.lagSpan.createMany({ data: fresh });
        for (const row of batch) {
          this.stored.add(row);
          if (row.to === to) this.unwritten.delete(row.id);
        }
        await new Promise(setImmediate);
      }
    }
    if (byEnd.size > 0 && this.writes++ % 60 === 0) {
      await db.lagSpan.deleteMany({ where: { to: { lt: Date.now() - Math.min(KEPT_MS, this.retentionMs) } } });
    }
  }
}
