import { LRUCache } from 'lru-cache';
import { outageOf } from '../db/describe-failure';
import { HOUR } from '../formats/time';

const HOLD_MS = HOUR;

/** The sessions or tokens that the database has lately confirmed, so that its outage does not take the live view along. */
export class OutageCache<Row extends object> {
  private readonly rows = new LRUCache<string, { row: Row; at: number }>({ max: 10_000 });

  /** The database decides whenever it answers. */
  async find(hash: string, read: () => Promise<Row | null>): Promise<Row | null> {
    try {
      const row = await read();
      if (row) this.rows.set(hash, { row, at: Date.now() });
      else this.rows.delete(hash);
      return row;
    } catch (error) {
      const cached = this.rows.get(hash);
      if (!cached || !outageOf(error) || Date.now() - cached.at > HOLD_MS) throw error;
      return cached.row;
    }
  }

  forget(hash: string): void {
    this.rows.delete(hash);
  }
}
