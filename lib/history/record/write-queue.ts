import type { Gap } from '../../api/history';
import type { Status } from '../../api/resource';
import { type RowEvent, type Subject, subjectKey } from '../subject';
import { type FeedGroup, FeedLines } from './feed-lines';

/** The columns of a row that say what happened; prisma/schema/history.prisma describes them. */
export interface RowDetails {
  previous?: Status | null;
  uid?: string | null;
  reason?: string | null;
  cause?: string | null;
  message?: string | null;
  revision?: string | null;
  newRevision?: boolean;
  actor?: string | null;
  note?: string | null;
  since?: number | null;
  gapFrom?: number | null;
  count?: number;
  lastAt?: number;
}

export interface NewRow extends RowDetails {
  subject: Subject;
  at: number;
  event: RowEvent;
  /** Null once the subject is gone, and for what has no state. */
  state: object | null;
  feedGroup?: FeedGroup | null;
}

export interface QueuedRow extends NewRow {
  key: string;
  line: number | null;
}

/** A change to a row that is already there. */
export interface RowUpdate extends Pick<RowDetails, 'cause' | 'note'> {
  key: string;
  at: number;
  count: number;
  lastAt: number;
}

export interface StoredGap extends Pick<Gap, 'cluster' | 'cause'> {
  from: number;
  to: number | null;
}

/** What one transaction stores. */
export interface Batch {
  rows: QueuedRow[];
  updates: RowUpdate[];
  gaps: StoredGap[];
  /** Set when no row is left behind it. */
  aliveAt: number | null;
}

/** What waits to be stored. */
export class WriteQueue {
  readonly lines = new FeedLines();
  private readonly rows: QueuedRow[] = [];
  private readonly updates = new Map<string, RowUpdate>();
  private readonly gaps = new Set<StoredGap>();

  get size(): number {
    return this.rows.length;
  }

  get isEmpty(): boolean {
    return this.rows.length + this.updates.size + this.gaps.size === 0;
  }

  add(draft: NewRow): void {
    const key = subjectKey(draft.subject);
    this.rows.push({ ...draft, key, line: draft.feedGroup ? this.lines.join(draft.feedGroup, key, draft.at) : null });
  }

  update(subject: Subject, update: Omit<RowUpdate, 'key'>): void {
    const key = subjectKey(subject);
    this.updates.set(`${key} ${update.at}`, { ...update, key });
  }

  /** For a new gap, and again once it has been closed. */
  putGap(gap: StoredGap): void {
    this.gaps.add(gap);
  }

  /** Gaps go with the last of the rows, so that a gap is not closed before what happened within it is stored. */
  take(limit: number, now: number): Batch {
    const rows = this.rows.splice(0, limit);
    if (this.rows.length > 0) return { rows, updates: [], gaps: [], aliveAt: null };
    const updates: RowUpdate[] = [];
    for (const [id, update] of this.updates) {
      if (updates.length === limit) break;
      updates.push(update);
      this.updates.delete(id);
    }
    const gaps = [...this.gaps].map((gap) => ({ ...gap }));
    this.gaps.clear();
    return { rows, updates, gaps, aliveAt: now };
  }
}
