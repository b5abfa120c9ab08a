import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { compareRefs } from '../../analysis/view/name-order';
import type { Lane } from '../../api/history-timeline';
import type { Ref } from '../../api/ref';
import { Status } from '../../api/resource';
import { all, oneOf, sql } from '../../db/sql';
import { isSource } from '../../flux/kinds';
import { notEndedBy, subjectChunks } from '../store/read-states';
import { type RowEvent, subjectKey, subjectOf, UNLISTED_EVENTS } from '../subject';
import { isFlapping } from './failing-objects';
import type { Range } from './period';
import { type Reader, type Scope, select, within } from './select-subjects';
import { marksOf, type Step, segmentsOf } from './timeline-segments';

const TROUBLE: Status[] = ['failed', 'blocked', 'terminating', 'unknown', 'suspended'];

const severity = (status: string | null): number => TROUBLE.toReversed().indexOf(status as Status) + 1;

/** The objects that existed in a range: those in the worst trouble first, then sources, then by name. */
export async function rankObjects(reader: Reader, scope: Scope, range: Range): Promise<Ref[]> {
  const { queries } = reader;
  const selection = await select(reader, scope, ['change']);
  const troubles = await queries.tuples<[number, Status, number]>(
    ['subjectId', 'event', 'count'],
    sql`SELECT r."subjectId", r."event", COUNT(*) AS "count" FROM "HistoryRow" r
      WHERE ${all(oneOf('r."event"', TROUBLE), within(queries, selection))} AND r."at" >= ${range.from} AND r."at" <= ${range.to}
      GROUP BY ${queries.unindexed('r."subjectId"')}, r."event"`,
  );
  const worst = new Map<number, { severity: number; count: number }>();
  for (const [id, event, count] of troubles) {
    const known = worst.get(id);
    worst.set(id, { severity: Math.max(known?.severity ?? 0, severity(event)), count: (known?.count ?? 0) + count });
  }

  const objects: { ref: Ref; severity: number; count: number }[] = [];
  for await (const chunk of subjectChunks(queries)) {
    const found = await queries.tuples<[number, string, string, string, string, string | null]>(
      ['id', 'cluster', 'kind', 'namespace', 'name', 'status'],
      sql`SELECT s.*, (SELECT CASE WHEN r."event" = 'detail' THEN r."previous" ELSE r."event" END FROM "HistoryRow" r
          WHERE r."subjectId" = s."id" AND r."at" <= ${range.from} ORDER BY r."at" DESC LIMIT 1) AS "status"
        FROM "HistorySubject" s WHERE ${all(chunk, notEndedBy(range.from), within(queries, selection, 's."id"'))} AND s."track" = 'change'
          AND EXISTS (SELECT 1 FROM "HistoryRow" r WHERE r."subjectId" = s."id" AND r."at" <= ${range.to})`,
    );
    for (const [id, cluster, kind, namespace, name, status] of found) {
      const { count = 0, severity: since = 0 } = worst.get(id) ?? {};
      objects.push({ ref: { cluster, kind, namespace, name }, count, severity: Math.max(since, severity(status)) });
    }
  }
  const deliveredBy = ({ kind }: Ref): number => (kind === 'GitRepository' ? 2 : isSource(kind) ? 0 : 1);
  return objects
    .sort(
      (a, b) =>
        b.severity - a.severity ||
        b.count - a.count ||
        deliveredBy(b.ref) - deliveredBy(a.ref) ||
        compareRefs(a.ref, b.ref),
    )
    .map(({ ref }) => ref);
}

type Change = [
  at: number,
  event: RowEvent,
  previous: Status | null,
  reason: string | null,
  revision: string | null,
  newRevision: number,
];

/** The caller has checked that the viewer may see the object. Null if history has never heard of it. */
export async function laneOf({ queries }: Reader, ref: Ref, range: Range): Promise<Lane | null> {
  const subject = await queries.db.historySubject.findUnique({ where: { key: subjectKey(subjectOf('change', ref)) } });
  if (!subject) return null;
  const start = sql`COALESCE((SELECT MAX("at") FROM "HistoryRow" WHERE "subjectId" = ${subject.id} AND "at" <= ${range.from}), 0)`;
  const changes = await queries.tuples<Change>(
    ['at', 'event', 'previous', 'reason', 'revision', 'newRevision'],
    sql`SELECT * FROM "HistoryRow" WHERE "subjectId" = ${subject.id} AND "at" >= ${start} AND "at" <= ${range.to}`,
  );
  changes.sort((a, b) => a[0] - b[0]);
  const actions = await queries.tuples<[number, string, string]>(
    ['at', 'reason', 'actor'],
    sql`SELECT r.* FROM "HistorySubject" s CROSS JOIN "HistoryRow" r WHERE r."subjectId" = s."id" AND s."track" = 'action'
      AND s."name" = ${ref.name} AND s."cluster" = ${ref.cluster} AND s."kind" = ${ref.kind} AND s."namespace" = ${ref.namespace}
      AND r."at" >= ${range.from} AND r."at" <= ${range.to}`,
  );
  actions.sort((a, b) => a[0] - b[0]);

  const steps = changes.map(([at, event, previous, reason, revision]): Step => {
    const status = event === 'detail' ? previous : (Status.options.find((each) => each === event) ?? null);
    return { at, status, reason, revision };
  });
  const inRange = changes.filter(([at, event]) => at >= range.from && !UNLISTED_EVENTS.includes(event));
  const failures = inRange.filter(([, event, previous]) => event === 'failed' && previous !== 'failed');
  const revisions = inRange
    .filter((change) => change[5])
    .map(([at, , , , revision]) => ({ at, label: revision ?? '' }));
  return {
    ...ref,
    segments: segmentsOf(steps, range),
    marks: [
      ...marksOf('revision', revisions, range),
      ...marksOf(
        'action',
        actions.map(([at, action, actor]) => ({ at, label: `${action} by ${actor}` })),
        range,
      ),
    ],
    failures: failures.length,
    flapping: isFlapping(failures.filter(([, , previous]) => previous === 'ready').map(([at]) => at)),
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
