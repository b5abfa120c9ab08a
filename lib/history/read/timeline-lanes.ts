import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { compareRefs } from '../../analysis/view/name-order';
import type { Lane } from '../../api/history-timeline';
import type { Ref } from '../../api/ref';
import { Status } from '../../api/resource';
import { isSource } from '../../flux/kinds';
import { all, oneOf, sql } from '../store/queries';
import { notEndedBy, subjectChunks } from '../store/read-states';
import { subjectKey, subjectOf, UNLISTED_EVENTS } from '../subject';
import { isFlapping } from './failing-objects';
import { type Range, type Reader, type Scope, select, within } from './select-subjects';
import { marksOf, type Step, segmentsOf } from './timeline-segments';

const UNHEALTHY: Status[] = ['failed', 'blocked', 'terminating', 'unknown', 'suspended'];

const severity = (status: string | null): number => UNHEALTHY.toReversed().indexOf(status as Status) + 1;

/** The objects that existed in a range: those in the worst trouble first, then sources, then by name. */
export async function rankObjects(reader: Reader, scope: Scope, range: Range): Promise<Ref[]> {
  const { queries } = reader;
  const selection = await select(reader, scope, ['change']);
  const troubles = await queries.select(
    ['subjectId', 'event', 'count'],
    sql`SELECT r."subjectId", r."event", COUNT(*) AS "count" FROM "HistoryRow" r
      WHERE ${all(oneOf('r."event"', UNHEALTHY), within(queries, selection))} AND r."at" >= ${range.from} AND r."at" <= ${range.to}
      GROUP BY ${queries.unindexed('r."subjectId"')}, r."event"`,
  );
  const worst = new Map<number, { severity: number; count: number }>();
  for (const { subjectId: id, event, count } of troubles) {
    const known = worst.get(id);
    worst.set(id, { severity: Math.max(known?.severity ?? 0, severity(event)), count: (known?.count ?? 0) + count });
  }

  const objects: { ref: Ref; severity: number; count: number }[] = [];
  for await (const chunk of subjectChunks(queries)) {
    const found = await queries.selectAsJson<Ref & { id: number; status: string | null }>(
      ['id', 'cluster', 'kind', 'namespace', 'name', 'status'],
      sql`SELECT s.*, (SELECT CASE WHEN r."event" = 'detail' THEN r."previous" ELSE r."event" END FROM "HistoryRow" r
          WHERE r."subjectId" = s."id" AND r."at" <= ${range.from} ORDER BY r."at" DESC LIMIT 1) AS "status"
        FROM "HistorySubject" s WHERE ${all(chunk, notEndedBy(range.from), within(queries, selection, 's."id"'))} AND s."type" = 'change'
          AND EXISTS (SELECT 1 FROM "HistoryRow" r WHERE r."subjectId" = s."id" AND r."at" <= ${range.to})`,
    );
    for (const { id, status, ...ref } of found) {
      const { count = 0, severity: since = 0 } = worst.get(id) ?? {};
      objects.push({ ref, count, severity: Math.max(since, severity(status)) });
    }
  }
  const kindRank = ({ kind }: Ref): number => (kind === 'GitRepository' ? 2 : isSource(kind) ? 0 : 1);
  return objects
    .sort(
      (a, b) =>
        b.severity - a.severity || b.count - a.count || kindRank(b.ref) - kindRank(a.ref) || compareRefs(a.ref, b.ref),
    )
    .map(({ ref }) => ref);
}

/** The caller has checked that the viewer may see the object. Null if history has never heard of it. */
export async function laneOf({ queries }: Reader, ref: Ref, range: Range): Promise<Lane | null> {
  const subject = await queries.db.historySubject.findUnique({ where: { key: subjectKey(subjectOf('change', ref)) } });
  if (!subject) return null;
  const start = sql`COALESCE((SELECT MAX("at") FROM "HistoryRow" WHERE "subjectId" = ${subject.id} AND "at" <= ${range.from}), 0)`;
  const changes = await queries.select(
    ['at', 'event', 'previous', 'reason', 'revision', 'newRevision'],
    sql`SELECT * FROM "HistoryRow" WHERE "subjectId" = ${subject.id} AND "at" >= ${start} AND "at" <= ${range.to}`,
  );
  changes.sort((a, b) => a.at - b.at);
  const actions = await queries.select(
    ['at', 'actionVerb', 'actor'],
    sql`SELECT r.* FROM "HistorySubject" s CROSS JOIN "HistoryRow" r WHERE r."subjectId" = s."id" AND s."type" = 'action'
      AND s."name" = ${ref.name} AND s."cluster" = ${ref.cluster} AND s."kind" = ${ref.kind} AND s."namespace" = ${ref.namespace}
      AND r."at" >= ${range.from} AND r."at" <= ${range.to}`,
  );
  actions.sort((a, b) => a.at - b.at);

  const steps = changes.map(({ at, event, previous, reason, revision }): Step => {
    const status = event === 'detail' ? previous : (Status.options.find((each) => each === event) ?? null);
    return { at, status, reason, revision };
  });
  const inRange = changes.filter(({ at, event }) => at >= range.from && !UNLISTED_EVENTS.includes(event));
  const failures = inRange.filter(({ event, previous }) => event === 'failed' && previous !== 'failed');
  const revisions = inRange.flatMap(({ at, newRevision, revision }) =>
    newRevision ? { at, label: revision ?? '' } : [],
  );
  const acted = actions.map(({ at, actionVerb, actor }) => ({ at, label: `${actionVerb} by ${actor}` }));
  return {
    ...ref,
    segments: segmentsOf(steps, range),
    marks: [...marksOf('revision', revisions, range), ...marksOf('action', acted, range)],
    failures: failures.length,
    flapping: isFlapping(failures.filter(({ previous }) => previous === 'ready').map(({ at }) => at)),
  };
}

export async function lanesOf(reader: Reader, refs: Ref[], range: Range): Promise<Lane[]> {
  const lanes: Lane[] = [];
  for (const ref of refs) {
    const lane = await laneOf(reader, ref, range);
    if (lane) lanes.push(lane);
    await yieldToEventLoop();
  }
  return lanes;
}
