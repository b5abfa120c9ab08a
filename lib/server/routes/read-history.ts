import type { HistoryFilter } from '../../api/history';
import { outageOf } from '../../db/describe-failure';
import { badParameter, HttpError } from '../../http/errors';

/** Checks the period, and tells a database outage from a bug. */
export async function readHistory<T>({ from, to }: HistoryFilter, read: () => Promise<T>): Promise<T> {
  if (from && to && Date.parse(from) > Date.parse(to)) throw badParameter('from', 'it is later than "to".');
  try {
    return await read();
  } catch (error) {
    const cause = error instanceof HttpError ? undefined : outageOf(error);
    if (!cause) throw error;
    throw new HttpError(503, 'history-unavailable', `History cannot be read: ${cause}.`, { 'retry-after': '5' });
  }
}

/** The numbers in a cursor of this form; none without a cursor. */
export function readCursor(cursor: string | undefined, form: RegExp): number[] {
  if (cursor === undefined) return [];
  const match = form.exec(cursor);
  if (!match) throw badParameter('cursor', 'not a cursor from this list.');
  return match.slice(1).map(Number);
}
