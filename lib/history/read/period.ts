import type { HistoryFilter, Period } from '../../api/history';
import type { Queries } from '../../db/sql';
import { iso, isoOrNull, msOrNull } from '../../formats/time';
import type { Range } from '../time';
import { gapsOf } from './gaps';
import type { Reader, Scope } from './select-subjects';

export type { Range };

export const END_OF_TIME = 8e12;

export const rangeOf = ({ from, to }: HistoryFilter): Range => ({
  from: msOrNull(from) ?? 0,
  to: Math.min(msOrNull(to) ?? END_OF_TIME, END_OF_TIME),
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

/** What an answer rests on. */
export async function periodOf(reader: Reader, scope: Scope, range: Range): Promise<Period> {
  const begins = isoOrNull(await historyStart(reader.queries));
  return { from: iso(range.from), to: iso(range.to), begins, ...(await gapsOf(reader, scope, range)) };
}
