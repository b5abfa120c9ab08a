import type { Episode } from '../../api/history-reports';
import { toRef } from '../../flux/ref';
import { iso } from '../../formats/time';
import { all, sql } from '../store/queries';
import { notEndedBy, rowAt } from '../store/read-states';
import { fetchRows, type Row } from './fetch-rows';
import { allRowsByPage, searchFor } from './search-rows';
import { type Range, type Reader, type Scope, within } from './select-subjects';

const episodeOf = (row: Row): Episode => ({
  ...toRef(row),
  type: row.qualifier,
  cause: row.cause,
  title: row.reason ?? '',
  summary: row.message,
  openedAt: iso(row.since ?? row.at),
  closedAt: row.event === 'closed' ? iso(row.at) : null,
  closedInGap: row.event === 'closed' && row.gapFrom !== null,
});

/** The incidents that closed within a range, newest first, and those that were open at its end, oldest first. */
export async function incidentsIn(
  reader: Reader,
  scope: Scope,
  range: Range,
): Promise<{ closed: Episode[]; open: Episode[] }> {
  const search = await searchFor(reader, scope, range, ['closed']);
  const closed: Episode[] = [];
  for await (const rows of allRowsByPage(reader, search)) closed.push(...rows.map(episodeOf));
  const atEnd = all(notEndedBy(range.to), within(reader.queries, search.selection, 's."id"'), rowAt(range.to));
  const open = await fetchRows(
    reader,
    sql`SELECT r."subjectId", r."at" FROM "HistorySubject" s CROSS JOIN "HistoryRow" r
      WHERE s."type" = 'incident' AND ${atEnd} AND r."patch" IS NOT NULL`,
  );
  return { closed, open: open.map(episodeOf).sort((a, b) => a.openedAt.localeCompare(b.openedAt)) };
}
