import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { all, type Queries, type Sql, sql } from '../../db/sql';
import { commitOf } from '../../flux/revision';
import { HOUR } from '../../formats/time';
import { type Fetch, fetchesBy, fetchKey } from './commit-fetches';
import type { Range } from './period';
import { type Reader, type Scope, select, within } from './select-subjects';

const SLICE_ROWS = 5000;
/** Most objects apply a commit sooner than this after its fetch, and are spared the search for an earlier time. */
const LATE_MS = HOUR;

/** One commit's way through one cluster. */
export interface AppliedCommit {
  cluster: string;
  commit: string;
  /** The cluster has had this commit before, as in a rollback. */
  again: boolean;
  /** Null where it was not seen. */
  fetchedAt: number | null;
  /** When the last Kustomization that applied it was ready. */
  appliedAt: number;
  objects: number;
  fetchedInGap: boolean;
  appliedInGap: boolean;
}

type Applied = [subjectId: number, at: number, gapFrom: number | null];

/** For each cluster and revision, the rows with which objects became ready at it. */
async function appliedWhere(queries: Queries, where: Sql): Promise<[string, string, Applied[]][]> {
  const row = 'r."subjectId", r."at", r."gapFrom"';
  const packed = queries.pick(`json_group_array(json_array(${row}))`, `json_agg(json_build_array(${row}))::text`);
  const groups = await queries.rows<{ cluster: string; revision: string; packed: string }>(
    sql`SELECT s."cluster", r."revision", ${packed} AS packed
      FROM "HistoryRow" r CROSS JOIN "HistorySubject" s WHERE s."id" = r."subjectId" AND r."newRevision" AND ${where}
      GROUP BY s."cluster", r."revision"`,
  );
  return groups.map((group) => [group.cluster, group.revision, JSON.parse(group.packed)]);
}

/** An object that comes back to a revision is no part of its delivery, even if it first had it before the range. */
async function withoutRepeats(
  queries: Queries,
  rows: Applied[],
  revision: string,
  { heldAt }: Fetch,
): Promise<Applied[]> {
  const late = rows.filter(([, at]) => at - heldAt > LATE_MS);
  if (late.length === 0) return rows;
  const repeats = await queries.tuples<[number, number]>(
    ['subjectId', 'at'],
    sql`SELECT * FROM (${queries.pairs(
      'subjectId',
      'at',
      late.map(([id, at]) => [id, at]),
    )}) k WHERE EXISTS (
      SELECT 1 FROM "HistoryRow" x WHERE x."subjectId" = k."subjectId" AND x."at" >= ${heldAt} AND x."at" < k."at"
        AND ${queries.unindexed('x."event"')} = 'ready' AND x."revision" = ${revision})`,
  );
  const keys = new Set(repeats.map((key) => key.join()));
  return rows.filter(([id, at]) => !keys.has(`${id},${at}`));
}

/** The commits that were applied in a range, in no order. */
export async function appliedCommitsIn(reader: Reader, scope: Scope, range: Range): Promise<AppliedCommit[]> {
  const { queries } = reader;
  const applied = new Map<string, AppliedCommit>();
  const selection = await select(reader, { ...scope, kind: ['Kustomization'] }, ['change']);
  const counted = new Map<string, Set<number>>();
  const fetches = await fetchesBy(reader, scope, range.to);

  async function note(cluster: string, revision: string, rows: Applied[]): Promise<void> {
    const commit = commitOf(revision);
    if (!commit) return;
    rows.sort((a, b) => a[1] - b[1]);
    const known = fetches.get(fetchKey(cluster, commit)) ?? [];
    const fetchIndexAt = (at: number): number =>
      Math.max(
        0,
        known.findLastIndex(({ heldAt }) => heldAt <= at),
      );
    for (const fetchIndex of new Set(rows.map(([, at]) => fetchIndexAt(at)))) {
      const [fetch, key] = [known[fetchIndex], `${fetchIndex} ${fetchKey(cluster, commit)}`];
      const seen = counted.get(key) ?? new Set<number>();
      counted.set(key, seen);
      const own = rows.filter(([id, at]) => fetchIndexAt(at) === fetchIndex && !seen.has(id) && seen.add(id));
      for (const [, at, gapFrom] of fetch ? await withoutRepeats(queries, own, revision, fetch) : own) {
        const delivery = applied.get(key) ?? {
          cluster,
          commit,
          again: fetchIndex > 0,
          fetchedAt: fetch?.fetchedAt ?? null,
          appliedAt: at,
          objects: 0,
          fetchedInGap: fetch?.inGap ?? false,
          appliedInGap: false,
        };
        applied.set(key, delivery);
        delivery.appliedAt = Math.max(delivery.appliedAt, at);
        delivery.objects++;
        delivery.appliedInGap ||= gapFrom !== null;
      }
    }
  }

  for (let after = range.from - 1; after < range.to; await yieldToEventLoop()) {
    const ready = sql`r."event" = 'ready' AND r."at" > ${after}`;
    const end = await queries.number(
      sql`SELECT r."at" FROM "HistoryRow" r WHERE ${ready} ORDER BY r."at" LIMIT 1 OFFSET ${SLICE_ROWS}`,
    );
    after = Math.min(end || range.to, range.to);
    const slice = all(ready, sql`r."at" <= ${after}`, within(queries, selection));
    for (const group of await appliedWhere(queries, slice)) await note(...group);
  }
  return [...applied.values()];
}
