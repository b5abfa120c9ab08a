import type { FeedCategory } from '../../api/history';
import { DAY, HOUR, MINUTE } from '../../formats/time';

/** Rows of the same category and topic share a line of the feed while they keep coming. */
export interface FeedGroup {
  category: FeedCategory;
  about: string;
}

/** An id stays within the 15 digits that SQLite writes of a number in JSON. */
export const LINES_PER_MS = 100;
export const MAX_LINE_MS = 60 * MINUTE;
/** A warning may be dated a day back, and a slow run when it began, so ids must be remembered for this long. */
export const BACKDATING_MS = DAY + HOUR;

/** Every id in use from `since` on. */
export interface TakenLines {
  since: number;
  ids: number[];
}

/** A commit goes down a chain of dependencies and reaches clusters that poll at different moments. */
const quietMs = (category: FeedCategory): number => (category === 'delivery' ? 15 * MINUTE : 2 * MINUTE);

interface OpenLine {
  id: number;
  firstAt: number;
  closesAt: number;
  members: Set<string>;
}

/** Gives each row its line. A line's id is its time, so the feed is ordered by one number that never changes. */
export class FeedLines {
  private readonly open = new Map<string, OpenLine>();
  private readonly taken = new Set<number>();
  /** Which ids are free before this is no longer known. */
  private since = 0;
  private last = { at: 0, id: 0 };

  load({ since, ids }: TakenLines): void {
    for (const id of ids) this.taken.add(id);
    this.since = since;
  }

  join({ category, about }: FeedGroup, member: string, at: number): number {
    const key = `${category} ${about}`;
    let line = this.open.get(key);
    if (!line || at > line.closesAt || at < line.firstAt - 1000 || line.members.has(member)) {
      line = { id: this.freeId(Math.max(at, this.since)), firstAt: at, closesAt: at, members: new Set() };
      this.open.set(key, line);
    }
    line.members.add(member);
    line.closesAt = Math.min(Math.max(line.closesAt, at + quietMs(category)), line.firstAt + MAX_LINE_MS);
    return line.id;
  }

  prune(now: number): void {
    for (const [key, line] of this.open) if (line.closesAt < now) this.open.delete(key);
    if (Math.abs(now - BACKDATING_MS - this.since) < HOUR) return;
    this.since = now - BACKDATING_MS;
    for (const id of this.taken) if (id < this.since * LINES_PER_MS) this.taken.delete(id);
  }

  private freeId(at: number): number {
    let id = this.last.at === at ? this.last.id + 1 : at * LINES_PER_MS;
    while (this.taken.has(id)) id++;
    this.taken.add(id);
    this.last = { at, id };
    return id;
  }
}
