import type { Mark, Segment } from '../../api/history-timeline';
import { Status } from '../../api/resource';
import { iso } from '../../formats/time';
import type { Range } from './select-subjects';

/** A lane is no wider than this many points, however long its period. */
const RESOLUTION = 600;

/** From `at` until the next step; a null status is no object. */
export interface Step {
  at: number;
  status: Status | null;
  reason: string | null;
  revision: string | null;
}

type Span = Omit<Segment, 'from' | 'to'> & Range;

/** `Status` lists the worst first. A moment's progress must not outweigh the state around it. */
const weight = (status: Status): number =>
  status === 'reconciling' ? Status.options.length : Status.options.indexOf(status);

/** Steps in order, as segments. A run of those too short to draw becomes one, under the worst status in it. */
export function segmentsOf(steps: Step[], range: Range): Segment[] {
  const shortest = (range.to - range.from) / RESOLUTION;
  const crowded = steps.length > RESOLUTION;
  const spans: Span[] = [];
  steps.forEach(({ at, status, reason, revision }, i) => {
    const [from, to] = [Math.max(at, range.from), Math.min(steps[i + 1]?.at ?? range.to, range.to)];
    if (status === null || to < from) return;
    const last = spans.at(-1)?.to === from ? spans.at(-1) : undefined;
    if (last && crowded && to - last.from < shortest * 2 && to - from < shortest) {
      Object.assign(last, weight(status) < weight(last.status) && { status, reason }, {
        to,
        changes: last.changes + 1,
      });
    } else if (
      last &&
      (last.status === status
        ? status === 'ready' || last.reason === reason
        : crowded && status === 'reconciling' && to - from < shortest)
    ) {
      last.to = to;
    } else {
      spans.push({ from, to, status, reason, revision, changes: 1 });
    }
  });
  return spans.map((span) => ({ ...span, from: iso(span.from), to: iso(span.to) }));
}

/** Marks in order, with those too close to tell apart counted on the last of them. */
export function marksOf(type: Mark['type'], marks: { at: number; label: string }[], range: Range): Mark[] {
  const width = Math.max(1, (range.to - range.from) / RESOLUTION);
  const buckets = new Map<number, Mark>();
  marks.forEach(({ at, label }, i) => {
    const bucket = marks.length > RESOLUTION / 4 ? Math.floor((at - range.from) / (width * 4)) : i;
    buckets.set(bucket, { at: iso(at), type, label, count: (buckets.get(bucket)?.count ?? 0) + 1 });
  });
  return [...buckets.values()];
}
