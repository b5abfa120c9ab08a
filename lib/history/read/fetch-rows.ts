import type { HistoryAction, HistoryItem } from '../../api/history';
import { raw, type Sql, sql } from '../../db/sql';
import { iso, isoOrNull } from '../../formats/time';
import type { Reader } from './select-subjects';

type Times = 'at' | 'since' | 'gapFrom' | 'lastAt';

/** A stored row with its subject, less its state. */
export interface Row extends Omit<HistoryItem, Times | 'type' | 'status' | 'action'> {
  subjectId: number;
  track: HistoryItem['type'];
  facet: string;
  event: HistoryItem['status'];
  line: number | null;
  at: number;
  since: number | null;
  gapFrom: number | null;
  lastAt: number;
}

const OF_SUBJECT = ['track', 'cluster', 'kind', 'namespace', 'name', 'facet'] as const;
const OF_ROW = [
  ...['subjectId', 'at', 'event', 'previous', 'uid', 'reason', 'cause', 'message', 'revision', 'newRevision'],
  ...['actor', 'note', 'since', 'gapFrom', 'count', 'lastAt', 'line'],
];
const NAMES = [...OF_SUBJECT, ...OF_ROW];
const COLUMNS = raw([...OF_SUBJECT.map((name) => `s."${name}"`), ...OF_ROW.map((name) => `r."${name}"`)].join(', '));

export const newestFirst = (a: Row, b: Row): number => b.at - a.at || b.subjectId - a.subjectId;

/** The rows whose `subjectId` and `at` a query gives, newest first. */
export async function fetchRows({ queries, permissions }: Reader, keys: Sql): Promise<Row[]> {
  const tuples = await queries.tuples<unknown[]>(
    NAMES,
    sql`SELECT ${COLUMNS} FROM (${keys}) k CROSS JOIN "HistoryRow" r CROSS JOIN "HistorySubject" s
      WHERE r."subjectId" = k."subjectId" AND r."at" = k."at" AND s."id" = k."subjectId"`,
  );
  const rows = tuples.map((tuple) => Object.fromEntries(NAMES.map((name, i) => [name, tuple[i]])) as unknown as Row);
  return (permissions.seesAll ? rows : rows.map(withoutOtherObjects)).sort(newestFirst);
}

/** Headway's own words about an object may name others, and reading Events is a right of its own. */
function withoutOtherObjects(row: Row): Row {
  if (row.event === 'blocked') return { ...row, cause: null, note: null };
  if (row.track === 'action' || (row.track === 'change' && row.event !== 'suspended')) return { ...row, note: null };
  return row.track === 'incident' || row.track === 'warning' ? { ...row, message: null } : row;
}

/** An action is stored in the columns that the other rows have for Flux's words. */
function wordsOf(row: Row): Pick<HistoryItem, 'uid' | 'reason' | 'message' | 'cause' | 'action'> {
  const { uid, reason, message, cause } = row;
  if (row.track !== 'action') return { uid, reason, message, cause, action: null };
  const action = { id: row.facet, verb: reason ?? '', why: message, outcome: cause as HistoryAction['outcome'] };
  return { uid: null, reason: null, message: null, cause: null, action };
}

export const toItem = (row: Row): HistoryItem => ({
  cluster: row.cluster,
  kind: row.kind,
  namespace: row.namespace,
  name: row.name,
  type: row.track,
  at: iso(row.at),
  status: row.event,
  ...wordsOf(row),
  revision: row.revision,
  previous: row.previous,
  newRevision: Boolean(row.newRevision),
  actor: row.actor,
  note: row.note,
  since: isoOrNull(row.since),
  gapFrom: isoOrNull(row.gapFrom),
  count: row.count,
  lastAt: iso(row.lastAt),
});
