import type { HistoryFilter, Period } from '../../api/history';
import { iso, isoOrNull, msOrNull } from '../../formats/time';
import type { Queries } from '../store/queries';
import { gapsOf } from './gaps';
import type { Range, Reader, Scope } from './select-subjects';

export const MAX_TIME = 8e12;

export const rangeOf = ({ from, to }: HistoryFilter): Range => ({
  from: msOrNull(from) ?? 0,
  to: Math.min(msOrNull(to) ?? MAX_TIME, MAX_TIME),
});

/** A range that ends now at the latest, and is `defaultMs` long unless the filter says otherwise. */
export function boundedRange(filter: HistoryFilter, now: number, defaultMs: number): Range {
  const to = Math.min(msOrNull(filter.to) ?? now, now);
  return { from: Math.min(msOrNull(filter.from) ?? to - defaultMs, to), to };
}

export async function historyStart({ db }: Queries): Promise<number | null> {
  const writer = await db.historyWriter.findFirst();
  return writer && Math.max(writer.startedAt, writer.horizon);
}

/** The range of an answer, with its gaps and the start of history. */
export async function periodOf(reader: Reader, scope: Scope, range: Range): Promise<Period> {
  const begins = isoOrNull(await historyStart(reader.queries));
  return { from: iso(range.from), to: iso(range.to), begins, ...(await gapsOf(reader, scope, range)) };
}
