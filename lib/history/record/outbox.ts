import type { Gap } from '../../api/history';
import type { Status } from '../../api/resource';
import { type Event, type Subject, subjectKey } from '../subject';
import { Lines, type Topic } from './lines';

/** The columns of a row that say what happened; prisma/schema/history.prisma describes them. */
export interface Facts {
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

export interface Draft extends Facts {
  subject: Subject;
  at: number;
  event: Event;
  /** Null once the subject is gone, and for what has no state. */
  state: object | null;
  topic?: Topic | null;
}

export interface Queued extends Draft {
  key: string;
  line: number | null;
}

/** A change to a row that is already there. */
export interface Amendment extends Pick<Facts, 'cause' | 'note'> {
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
  rows: Queued[];
  amendments: Amendment[];
  gaps: StoredGap[];
  /** Set when no row is left behind it. */
  aliveAt: number | null;
}

/** What waits to be stored. */
export class Outbox {
  readonly lines = new Lines();
  private readonly rows: Queued[] = [];
  private readonly amendments = new Map<string, Amendment>();
  private readonly gaps = new Set<StoredGap>();

  get size(): number {
    return this.rows.length;
  }

  get isEmpty(): boolean {
    return this.rows.length + this.amendments.size + this.gaps.size === 0;
  }

  add(draft: Draft): void {
    const key = subjectKey(draft.subject);
    this.rows.push({ ...draft, key, line: draft.topic ? this.lines.join(draft.topic, key, draft.at) : null });
  }

  amend(subject: Subject, amendment: Omit<Amendment, 'key'>): void {
    const key = subjectKey(subject);
    this.amendments.set(`${key} ${amendment.at}`, { ...amendment, key });
  }

  /** For a new gap, and again once it has been closed. */
  putGap(gap: StoredGap): void {
    this.gaps.add(gap);
  }

  /** Gaps go with the last of the rows, so that a gap is not closed before what happened within it is stored. */
  take(limit: number, now: number): Batch {
    const rows = this.rows.splice(0, limit);
    if (this.rows.length > 0) return { rows, amendments: [], gaps: [], aliveAt: null };
    const amendments: Amendment[] = [];
    for (const [id, amendment] of this.amendments) {
      if (amendments.length === limit) break;
      amendments.push(amendment);
      this.amendments.delete(id);
    }
    const gaps = [...this.gaps].map((gap) => ({ ...gap }));
    this.gaps.clear();
    return { rows, amendments, gaps, aliveAt: now };
  }
}
