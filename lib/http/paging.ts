import type { List, PageQuery } from '../api/list';
import { badParameter, type HttpError } from './errors';

export const badCursor = (): HttpError => badParameter('cursor', 'not a cursor from this list.');

/** The numbers in a cursor of this form; none without a cursor. */
export function readCursor(cursor: string | undefined, form = /^(\d{1,9})$/): number[] {
  const match = cursor === undefined ? [] : form.exec(cursor);
  if (!match) throw badCursor();
  return match.slice(1).map(Number);
}

/** A page of a short list that is already in order. Long, changing lists use a cursor that names the last row. */
export function pageOf<T>(all: readonly T[], { limit, cursor }: PageQuery): List<T> {
  const [start = 0] = readCursor(cursor);
  const end = start + limit;
  return { items: all.slice(start, end), total: all.length, nextCursor: end < all.length ? String(end) : null };
}
