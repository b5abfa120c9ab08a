import { clusterIncidents } from '../../analysis/incidents/cluster-incidents';
import { coversOf } from '../../analysis/view/covers';
import type { FleetView } from '../../analysis/view/fleet-view';
import type { Covered } from '../../api/covers';
import type { FeedLine } from '../../api/history';
import type { Episode, Handover } from '../../api/history-reports';
import { toRef } from '../../flux/ref';
import { iso, msOrNull } from '../../formats/time';
import { findLines } from './feed';
import { toItem } from './fetch-rows';
import { handoverMarkdown } from './handover-markdown';
import { incidentsIn } from './past-incidents';
import { periodOf } from './period';
import { countRows, findRows, searchFor } from './search-rows';
import { inScope, type Range, type Reader, type Scope } from './select-subjects';
import { suspensionsIn } from './suspensions';

const LISTED = 200;

const firstOf = <T>(all: T[], total = all.length): { items: T[]; total: number } => ({
  items: all.slice(0, LISTED),
  total,
});

async function deliveriesIn(reader: Reader, scope: Scope, range: Range): Promise<FeedLine[]> {
  const lines: FeedLine[] = [];
  for (;;) {
    const before = lines.length > 0 ? Number(lines.at(-1)?.id) : undefined;
    const page = await findLines(reader, { ...scope, category: ['delivery'] }, range, LISTED, before);
    lines.push(...page);
    if (page.length < LISTED) return lines;
  }
}

/** Incidents are stored under their root, so one whose root the viewer may not see would pass for none at all. */
function heldByHidden(view: FleetView, scope: Scope, range: Range): Episode[] {
  return view
    .clusters()
    .flatMap(({ name }) => clusterIncidents(view, name))
    .filter(({ cause, root }) => cause === 'held-by-hidden' && inScope(scope, root))
    .map(({ root, type, cause, diagnosis, since }) => ({
      ...toRef(root),
      type,
      cause,
      title: diagnosis.title,
      summary: null,
      openedAt: iso(msOrNull(since) ?? range.to),
      closedAt: null,
      closedInGap: false,
    }));
}

/** What the next person on call needs to know of a period. `atEnd` is the fleet at its end, as the viewer may see it. */
export async function handoverOf(
  reader: Reader,
  scope: Scope,
  range: Range,
  atEnd: FleetView,
): Promise<Covered<Handover>> {
  const { open, closed } = await incidentsIn(reader, scope, range);
  if (!reader.permissions.seesAll) open.push(...heldByHidden(atEnd, scope, range));
  const opened = [...open, ...closed].filter(({ openedAt }) => openedAt >= iso(range.from));
  const deliveries = await deliveriesIn(reader, scope, range);
  const suspensions = await suspensionsIn(reader, scope, range, LISTED);
  const actions = await searchFor(reader, scope, range, ['action']);
  const suspended = [...atEnd.entries()].filter(
    ({ resource }) => resource.status === 'suspended' && inScope(scope, resource),
  );
  const handover = {
    ...(await periodOf(reader, scope, range)),
    stillOpen: firstOf(open),
    opened: firstOf(opened.sort((a, b) => b.openedAt.localeCompare(a.openedAt))),
    closed: firstOf(closed),
    deliveries: firstOf(deliveries.map(({ items: _, ...line }) => line)),
    suspensions: firstOf(suspensions.rows.map(toItem), suspensions.total),
    stillSuspended: firstOf(
      suspended.map(({ resource, object: { suspension } }) => ({
        ...toRef(resource),
        by: suspension?.by ?? null,
        reason: suspension?.reason ?? null,
        at: suspension?.at ?? resource.since,
      })),
    ),
    actions: firstOf((await findRows(reader, actions, LISTED)).map(toItem), await countRows(reader, actions)),
  };
  const covers = coversOf(atEnd, scope);
  return { ...handover, covers, markdown: handoverMarkdown(handover, covers) };
}
