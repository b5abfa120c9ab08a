import type { List, PageQuery } from '../api/list';
import { badParameter } from './errors';

/** A page of a short list that is already in order. Long, changing lists use a cursor that names the last row. */
export function pageOf<T>(all: readonly T[], { limit, cursor }: PageQuery): List<T> {
  if (cursor !== undefined && !/^\d{1,9}$/.test(cursor)) throw badParameter('cursor', 'not a cursor from this list.');
  const start = Number(cursor ?? 0);
  const end = start + limit;
  return { items: all.slice(start, end), total: all.length, nextCursor: end < all.length ? String(end) : null };
}
