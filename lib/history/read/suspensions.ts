import { all, oneOf, type RowKey, type Sql, sql } from '../store/queries';
import { UNLISTED_EVENTS } from '../subject';
import { fetchRows, type Row } from './fetch-rows';
import { type Range, type Reader, type Scope, select, within } from './select-subjects';

const isUnlisted = oneOf('x."event"', UNLISTED_EVENTS);

/** The rows with which an object became suspended. One that was found so counts only if it says that it is that new. */
const suspendedIn = (member: Sql | null, { from, to }: Range): Sql =>
  sql`SELECT "subjectId", "at" FROM (
      SELECT r."subjectId", r."at", r."since", r."gapFrom", COALESCE((
        SELECT CASE WHEN ${isUnlisted} THEN x."previous" ELSE x."event" END FROM "HistoryRow" x
        WHERE x."subjectId" = r."subjectId" AND x."at" < r."at" ORDER BY x."at" DESC LIMIT 1), 'deleted') AS "was"
      FROM "HistoryRow" r WHERE ${all(member)} AND r."event" = 'suspended' AND r."at" >= ${from} AND r."at" <= ${to}
    ) p WHERE "was" <> 'suspended'
      AND ("since" >= ${from} OR ("was" <> 'deleted' AND ("since" IS NULL OR "gapFrom" IS NULL)))`;

/** The first row after each suspension, whatever came of it. At the horizon, an unlisted row may stand for one. */
const resumedIn = (member: Sql | null, { from, to }: Range, horizon: number): Sql =>
  sql`SELECT DISTINCT n."subjectId", n."at" FROM (
      SELECT r."subjectId", r."at" FROM "HistoryRow" r WHERE ${all(member)} AND r."event" = 'suspended' AND r."at" < ${to}
      UNION ALL SELECT r."subjectId", r."at" FROM "HistoryRow" r
        WHERE ${all(member)} AND r."event" = 'detail' AND r."at" <= ${horizon} AND r."previous" = 'suspended'
    ) p CROSS JOIN "HistoryRow" n WHERE n."subjectId" = p."subjectId" AND n."at" = (
      SELECT x."at" FROM "HistoryRow" x WHERE x."subjectId" = p."subjectId" AND x."at" > p."at" AND NOT ${isUnlisted}
      ORDER BY x."at" LIMIT 1)
    AND n."at" >= ${from} AND n."at" <= ${to} AND n."event" NOT IN ('suspended', 'terminating', 'deleted')`;

/** The newest rows with which objects were suspended or resumed in a range, and how many there are. */
export async function suspensionsIn(
  reader: Reader,
  scope: Scope,
  range: Range,
  limit: number,
): Promise<{ rows: Row[]; total: number }> {
  const { queries } = reader;
  const member = within(queries, await select(reader, scope, ['change']));
  const horizon = (await queries.db.historyWriter.findFirst())?.horizon ?? 0;
  const find = (query: Sql): Promise<RowKey[]> => queries.select(['subjectId', 'at'], query);
  const keys = [...(await find(suspendedIn(member, range))), ...(await find(resumedIn(member, range, horizon)))];
  const newest = keys.sort((a, b) => b.at - a.at).slice(0, limit);
  return { rows: await fetchRows(reader, queries.rowKeys(newest)), total: keys.length };
}
