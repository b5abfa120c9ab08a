import { setImmediate as breathe } from 'node:timers/promises';
import { all, sql } from '../../db/sql';
import { commitOf } from '../../flux/revision';
import { DAY } from '../time';
import type { Range } from './period';
import { type Reader, type Scope, select, within } from './selection';

const SLICE_ROWS = 5000;
/** How long before a period a commit that was applied in it may have been fetched. */
const LOOK_BACK_MS = 7 * DAY;

/** One commit's way through one cluster. A time is null where it was not seen. */
export interface Journey {
  cluster: string;
  commit: string;
  fetchedAt: number | null;
  /** When the last Kustomization that applied it was ready. */
  appliedAt: number | null;
  objects: number;
  fetchedInGap: boolean;
  appliedInGap: boolean;
}

type Group = [
  cluster: string,
  kind: string,
  revision: string,
  firstAt: number,
  lastAt: number,
  objects: number,
  inGap: number,
];

/** The commits that were fetched or applied in a range, in no order. */
export async function journeysIn(reader: Reader, scope: Scope, range: Range): Promise<Journey[]> {
  const { queries } = reader;
  const journeys = new Map<string, Journey>();
  const selection = await select(reader, { ...scope, kind: ['Kustomization'] }, ['change']);
  const sources = await select(reader, { cluster: scope.cluster, kind: ['GitRepository'] }, ['change']);
  const groups = async (where: ReturnType<typeof all>): Promise<void> => {
    const found = await queries.tuples<Group>(
      ['cluster', 'kind', 'revision', 'firstAt', 'lastAt', 'objects', 'inGap'],
      sql`SELECT s."cluster", s."kind", r."revision", MIN(r."at") AS "firstAt", MAX(r."at") AS "lastAt", COUNT(*) AS "objects", COUNT(r."gapFrom") AS "inGap"
        FROM "HistoryRow" r CROSS JOIN "HistorySubject" s WHERE s."id" = r."subjectId" AND r."newRevision" AND ${where}
        GROUP BY s."cluster", s."kind", r."revision"`,
    );
    for (const group of found) note(journeys, group);
    await breathe();
  };

  for (const id of sources.ids ?? []) {
    await groups(sql`r."subjectId" = ${id} AND r."at" >= ${range.from - LOOK_BACK_MS} AND r."at" <= ${range.to}`);
  }
  for (let after = range.from - 1; after < range.to; ) {
    const ready = sql`r."event" = 'ready' AND r."at" > ${after}`;
    const end = await queries.number(
      sql`SELECT r."at" FROM "HistoryRow" r WHERE ${ready} ORDER BY r."at" LIMIT 1 OFFSET ${SLICE_ROWS}`,
    );
    after = Math.min(end || range.to, range.to);
    await groups(all(ready, sql`r."at" <= ${after}`, within(queries, selection)));
  }
  return [...journeys.values()].filter(
    ({ fetchedAt, appliedAt }) => appliedAt !== null || (fetchedAt ?? 0) >= range.from,
  );
}

function note(journeys: Map<string, Journey>, [cluster, kind, revision, firstAt, lastAt, objects, inGap]: Group): void {
  const commit = commitOf(revision);
  if (!commit) return;
  const key = `${commit} ${cluster}`;
  const journey = journeys.get(key) ?? {
    cluster,
    commit,
    fetchedAt: null,
    appliedAt: null,
    objects: 0,
    fetchedInGap: false,
    appliedInGap: false,
  };
  journeys.set(key, journey);
  if (kind === 'GitRepository') {
    journey.fetchedAt = Math.min(journey.fetchedAt ?? firstAt, firstAt);
    journey.fetchedInGap ||= inGap > 0;
  } else {
    journey.appliedAt = Math.max(journey.appliedAt ?? lastAt, lastAt);
    journey.objects += objects;
    journey.appliedInGap ||= inGap > 0;
  }
}
