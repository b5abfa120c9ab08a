import type { Ref } from '../../api/ref';
import type { Resource, Status } from '../../api/resource';
import type { Entry } from './entry';

/** A message may be 32 KiB long; its start tells what went wrong. */
const SEARCHED_MESSAGE_CHARS = 2000;

/**
 * All that a search asks of an entry, in one small object. Entries lie scattered in memory, and reaching into each of
 * 100,000 takes several times as long as going through their listings, which are made in order.
 */
export interface SearchRow extends Ref, Pick<Resource, 'status' | 'since'> {
  entry: Entry;
  behind: boolean;
  warned: boolean;
  needsAttention: boolean;
  /** Made by the first search for words. */
  text: string | null;
}

const isHealthy = (status: Status): boolean => status === 'ready' || status === 'reconciling';

export function searchRowOf(entry: Entry): SearchRow {
  const { cluster, kind, namespace, name, status, since, lag, warnings, stale } = entry.resource;
  const [behind, warned] = [lag?.behind === true, warnings.length > 0];
  const needsAttention = !isHealthy(status) || warned || lag?.overdue === true || stale;
  return { cluster, kind, namespace, name, status, since, entry, behind, warned, needsAttention, text: null };
}

export function textOf(searchRow: SearchRow): string {
  if (searchRow.text !== null) return searchRow.text;
  const { cluster, kind, namespace, name, status, reason, message, revision, diagnosis } = searchRow.entry.resource;
  // A success message says nothing but the revision, and its words would match every row.
  const trouble = status === 'ready' ? [] : [reason, diagnosis?.cause, message?.slice(0, SEARCHED_MESSAGE_CHARS)];
  searchRow.text = [`${cluster}/${kind}/${namespace}/${name}`, status, revision, ...trouble].join('\n').toLowerCase();
  return searchRow.text;
}
