import { fetchesGit } from '../../flux/kinds';
import { sameRef } from '../../flux/ref';
import { sameRevision } from '../../flux/revision';
import type { Entry } from '../view/entry';
import type { FleetView } from '../view/fleet-view';
import type { Build } from './build-inputs';
import type { Range } from './commit-graph';
import { type Inputs, neighboursIn } from './inputs';
import type { RevisionOrder } from './revision-order';
import { trackedRefOf } from './tracked-ref';

export interface MissingRanges {
  source: Entry;
  /** One for each input. Without `builds`, relevance cannot be told. */
  ranges: { range: Range; builds: Build[] | null }[];
}

/** The commits by which an object is behind its GitRepository's newest, where the view has that source and git has both. */
export function missingRanges(
  view: FleetView,
  { object, resource: { lag } }: Entry,
  revisionOrder: RevisionOrder,
  inputs: Inputs,
): MissingRanges | null {
  if (!lag?.commits) return null;
  const builds = fetchesGit(object.kind) ? inputs.buildsFrom(object, view) : null;
  const own = builds ? [{ source: object, revision: object.revision, builds: builds.length > 0 ? builds : null }] : [];
  const found = [...own, ...inputs.of(object, neighboursIn(view))].flatMap(({ source, revision, builds }) => {
    const tracked = trackedRefOf(source);
    const wanted = revisionOrder.newest(tracked)?.revision ?? source.revision;
    const range = revisionOrder.range(tracked, { revision, origin: null }, { revision: wanted, origin: null });
    const isWanted = sameRevision(wanted, lag.wanted);
    return fetchesGit(source.kind) && range?.added.length ? { source, range, builds, isWanted } : [];
  });
  const first = found.find(({ isWanted }) => isWanted) ?? found[0];
  const source = first && view.get(first.source);
  return source ? { source, ranges: found.filter((each) => sameRef(each.source, source.object)) } : null;
}
