import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { commitOf } from '../../flux/revision';
import { groupBy } from '../../formats/collections';
import { HOUR } from '../../formats/time';
import { all, type Columns, type Queries, sql } from '../store/queries';
import { fetchesBy, fetchKey } from './commit-fetches';
import { isNarrowed, type Range, type Reader, type Scope, select, within } from './select-subjects';

const SLICE_ROWS = 5000;
/** Most objects apply a commit sooner than this after its fetch, and are spared the search for an earlier time. */
const LATE_MS = HOUR;

/** A commit's delivery to one cluster. */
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

type ReadyRow = Pick<Columns, 'subjectId' | 'at' | 'gapFrom'>;

/** An object that comes back to a revision is no part of its delivery, even if it first had it before the range. */
async function withoutRepeats(
  queries: Queries,
  rows: ReadyRow[],
  revision: string,
  heldAt: number,
): Promise<ReadyRow[]> {
  const late = rows.filter(({ at }) => at - heldAt > LATE_MS);
  if (late.length === 0) return rows;
  const repeats = await queries.select(
    ['subjectId', 'at'],
    sql`SELECT * FROM (${queries.rowKeys(late)}) k WHERE EXISTS (
      SELECT 1 FROM "HistoryRow" x WHERE x."subjectId" = k."subjectId" AND x."at" >= ${heldAt} AND x."at" < k."at"
        AND ${queries.unindexed('x."event"')} = 'ready' AND x."revision" = ${revision})`,
  );
  const keys = new Set(repeats.map(({ subjectId, at }) => `${subjectId} ${at}`));
  return rows.filter(({ subjectId, at }) => !keys.has(`${subjectId} ${at}`));
}

/** The commits that were applied in a range, in no order. */
export async function appliedCommitsIn(reader: Reader, scope: Scope, range: Range): Promise<AppliedCommit[]> {
  const { queries } = reader;
  const applied = new Map<string, AppliedCommit>();
  const selection = await select(reader, { ...scope, kind: ['Kustomization'] }, ['change']);
  const counted = new Map<string, Set<number>>();
  const fetches = await fetchesBy(reader, scope, range.to);

  async function count(cluster: string, revision: string, rows: ReadyRow[]): Promise<void> {
    const commit = commitOf(revision);
    if (!commit) return;
    rows.sort((a, b) => a.at - b.at);
    const known = fetches.get(fetchKey(cluster, commit)) ?? [];
    const fetchIndexAt = (at: number): number =>
      Math.max(
        0,
        known.findLastIndex(({ heldAt }) => heldAt <= at),
      );
    for (const fetchIndex of new Set(rows.map(({ at }) => fetchIndexAt(at)))) {
      const [fetch, key] = [known[fetchIndex], `${fetchIndex} ${fetchKey(cluster, commit)}`];
      const seen = counted.get(key) ?? new Set<number>();
      counted.set(key, seen);
      const own = rows.filter(
        ({ subjectId: id, at }) => fetchIndexAt(at) === fetchIndex && !seen.has(id) && seen.add(id),
      );
      for (const { at, gapFrom } of fetch ? await withoutRepeats(queries, own, revision, fetch.heldAt) : own) {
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
    const rows = await queries.select(
      ['cluster', 'revision', 'subjectId', 'at', 'gapFrom'],
      sql`SELECT * FROM "HistoryRow" r CROSS JOIN "HistorySubject" s WHERE s."id" = r."subjectId" AND r."newRevision" AND ${slice}`,
    );
    for (const group of groupBy(rows, ({ cluster, revision }) => [`${revision} ${cluster}`]).values())
      await count(group[0]?.cluster ?? '', group[0]?.revision ?? '', group);
  }
  const isWhole = reader.permissions.seesAll && !isNarrowed(scope);
  return isWhole ? byDeliveries(queries, [...applied.values()], range) : [...applied.values()];
}

/** A Kustomization is Ready before its releases and workloads are. Where a commit was followed, that record decides. */
async function byDeliveries(queries: Queries, applied: AppliedCommit[], range: Range): Promise<AppliedCommit[]> {
  const from = applied.reduce((earliest, { fetchedAt }) => Math.min(earliest, fetchedAt ?? earliest), range.from);
  const rows = await queries.db.commitDelivery.findMany({
    where: { seenAt: { gte: from } },
    select: { cluster: true, sha: true, applied: true, appliedAt: true },
  });
  const deliveries = new Map(rows.map((row) => [fetchKey(row.cluster, row.sha), row]));
  return applied.flatMap((commit) => {
    const delivery = commit.again ? undefined : deliveries.get(fetchKey(commit.cluster, commit.commit));
    if (delivery && !delivery.applied) return [];
    return { ...commit, appliedAt: delivery?.appliedAt ?? commit.appliedAt };
  });
}
