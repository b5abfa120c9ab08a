import type { Gap, HistoryFilter, Period } from '../../api/history';
import type { Queries } from '../../db/sql';
import type { StoredGap } from '../record/outbox';
import { iso, isoOrNull, msOrNull } from '../time';
import type { Reader, Scope } from './selection';

/** Both ends are included. */
export interface Range {
  from: number;
  to: number;
}

export const END_OF_TIME = 8e12;
/** A writer that has been silent for this long is away, although it could not say so. */
const SILENT_MS = 20_000;
const MAX_GAPS = 1000;

export const rangeOf = ({ from, to }: HistoryFilter): Range => ({
  from: msOrNull(from) ?? 0,
  to: Math.min(msOrNull(to) ?? END_OF_TIME, END_OF_TIME),
});

/** A range that ends now at the latest, and is `defaultMs` long unless the filter says otherwise. */
export function boundedRange(filter: HistoryFilter, now: number, defaultMs: number): Range {
  const to = Math.min(msOrNull(filter.to) ?? now, now);
  return { from: Math.min(msOrNull(filter.from) ?? to - defaultMs, to), to };
}

export async function beginning({ db }: Queries): Promise<number | null> {
  const writer = await db.historyWriter.findFirst();
  return writer && Math.max(writer.startedAt, writer.horizon);
}

export async function storedGaps(
  { db }: Queries,
  clusters: string[] | undefined,
  range: Range,
  now: number,
): Promise<StoredGap[]> {
  const cluster = clusters && { in: clusters };
  const gaps = (await db.historyGap.findMany({
    where: { cluster, from: { lte: range.to }, OR: [{ to: null }, { to: { gte: range.from } }] },
    orderBy: [{ from: 'desc' }, { cluster: 'asc' }],
    take: MAX_GAPS,
  })) as StoredGap[];
  const from = (await db.historyWriter.findFirst())?.aliveAt ?? now;
  if (now - from < SILENT_MS || range.to < from) return gaps;
  const watched = await db.historySubject.findMany({ where: { track: 'outage', endedAt: null, cluster } });
  const uncovered = watched.filter(({ name }) => !gaps.some((gap) => gap.cluster === name && gap.to === null));
  return [
    ...uncovered.map(({ name }): StoredGap => ({ cluster: name, from, to: null, cause: 'headway-away' })),
    ...gaps,
  ];
}

export async function gapsOf({ queries, sight }: Reader, scope: Scope, range: Range): Promise<Gap[]> {
  const gaps = await storedGaps(queries, scope.cluster, range, Date.now());
  return gaps
    .filter(({ cluster }) => sight.canSeeCluster(cluster))
    .map(({ cluster, from, to, cause }) => ({ cluster, from: iso(from), to: isoOrNull(to), cause }));
}

/** What an answer rests on. */
export async function periodOf(reader: Reader, scope: Scope, range: Range): Promise<Period> {
  const begins = isoOrNull(await beginning(reader.queries));
  return { from: iso(range.from), to: iso(range.to), begins, gaps: await gapsOf(reader, scope, range) };
}
