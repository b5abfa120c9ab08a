import type { Ref } from '../../api/ref';
import type { LagTimeline } from '../../api/revisions';
import { toRef } from '../../flux/ref';
import { lagMatters } from '../overview/cluster-counts';
import { perCluster } from '../view/per-cluster-cache';
import { deliveredFrom, waitsToRun } from './delivered-from';
import { sourcesOn } from './find-commits';
import { earliest } from './revision-order';

const BUCKETS = 60;

/** The worst lag of a source and of all that reads it. */
export interface LagSample extends Ref {
  /** Since when the oldest relevant change has been waiting; null where none is. */
  since: number | null;
  overdue: boolean;
}

export interface Span extends LagSample {
  from: number;
  to: number;
}

/** A source that is not heard from, or that cannot be told to be current, gives none. */
export const lagSamplesOn = perCluster((view, cluster): LagSample[] =>
  sourcesOn(view, cluster).flatMap((entry) => {
    const source = entry.resource;
    const readers = deliveredFrom(view, entry);
    if (source.stale || !source.lag || !readers.some(({ object }) => object.kustomization)) return [];
    const lags = [...[source].filter(lagMatters), ...readers.map(({ resource }) => resource).filter(waitsToRun)].map(
      ({ lag }) => lag,
    );
    const since = earliest(...new Set(lags.map((lag) => (lag?.since ? Date.parse(lag.since) : null))));
    if (since === null && (lags.length > 0 || source.lag.reason === 'unknown')) return [];
    return { ...toRef(source), since, overdue: lags.some((lag) => lag?.overdue) };
  }),
);

/** A lag that began before it was first watched is drawn from its beginning: it cannot have ended in between. */
export function timelineOf(spans: Span[], clusters: string[], from: number, to: number): LagTimeline {
  const width = (to - from) / BUCKETS;
  const rows = new Map(
    clusters.map((name) => [
      name,
      { seconds: new Array<number | null>(BUCKETS).fill(null), overdue: new Set<number>() },
    ]),
  );
  for (const span of spans) {
    const row = rows.get(span.cluster);
    const [start, end] = [Math.max(Math.min(span.from, span.since ?? span.from), from), Math.min(span.to, to)];
    if (!row || start > end) continue;
    const bucketOf = (time: number): number => Math.min(Math.floor((time - from) / width), BUCKETS - 1);
    for (let bucket = bucketOf(start); bucket <= bucketOf(end); bucket++) {
      const last = Math.min(end, from + (bucket + 1) * width);
      const waited = span.since === null ? 0 : Math.max(1, Math.round((last - span.since) / 1000));
      row.seconds[bucket] = Math.max(row.seconds[bucket] ?? 0, waited);
      if (span.overdue && last >= span.from) row.overdue.add(bucket);
    }
  }
  return {
    from: new Date(from).toISOString(),
    to: new Date(to).toISOString(),
    bucketSeconds: width / 1000,
    clusters: [...rows].map(([name, { seconds, overdue }]) => {
      const watched = seconds.filter((each) => each !== null);
      const worstSeconds = watched.length > 0 ? Math.max(...watched) : null;
      return { name, seconds, overdue: [...overdue].sort((a, b) => a - b), worstSeconds };
    }),
  };
}
