import type { FeedCategory } from '../../api/history';
import { MINUTE } from '../../formats/time';

/** Rows of the same group share a line of the feed while they keep coming. */
export interface FeedGroup {
  category: FeedCategory;
  about: string;
}

export interface OpenLine {
  id: number;
  category: FeedCategory;
  startedAt: number;
  closesAt: number;
  subjects: Set<string>;
}

export const MAX_LINE_MS = 60 * MINUTE;

/** A commit goes down a chain of dependencies and reaches clusters that poll at different moments. */
const quietMs = (category: FeedCategory): number => (category === 'delivery' ? 15 * MINUTE : 2 * MINUTE);

/** Gives each row its line of the feed. */
export class FeedLines {
  private readonly open = new Map<string, OpenLine>();
  private lastId = 0;

  continueAfter(lastId: number): void {
    this.lastId = lastId;
  }

  join({ category, about }: FeedGroup, subject: string, at: number): OpenLine {
    const key = `${category} ${about}`;
    let line = this.open.get(key);
    if (!line || at > line.closesAt || at < line.startedAt - 1000 || line.subjects.has(subject)) {
      line = { id: ++this.lastId, category, startedAt: at, closesAt: at, subjects: new Set() };
      this.open.set(key, line);
    }
    line.subjects.add(subject);
    line.closesAt = Math.min(Math.max(line.closesAt, at + quietMs(category)), line.startedAt + MAX_LINE_MS);
    return line;
  }

  prune(now: number): void {
    for (const [key, line] of this.open) if (line.closesAt < now) this.open.delete(key);
  }
}
