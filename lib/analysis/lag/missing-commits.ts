import { fetchesGit } from '../../flux/kinds';
import type { Entry } from '../view/entry';
import type { FleetView } from '../view/fleet-view';
import { type Build, buildOf } from './build-inputs';
import type { Range } from './commit-graph';
import type { RevisionOrder } from './revision-order';
import { trackedRefOf } from './tracked-ref';

export interface MissingRange {
  source: Entry;
  range: Range;
  /** Null where relevance cannot be told. */
  builds: Build[] | null;
}

/** The commits by which an object is behind its GitRepository's newest, where the view has that source and git has both. */
export function missingRange(view: FleetView, entry: Entry, revisionOrder: RevisionOrder): MissingRange | null {
  const upstream = (each: Entry | undefined): Entry | undefined =>
    each?.object.sourceRef ? view.get(each.object.sourceRef) : undefined;
  const reader = entry.object.release ? upstream(entry) : entry;
  const source = fetchesGit(entry.object.kind) ? entry : upstream(reader);
  const { lag } = entry.resource;
  if (!reader || !source || !fetchesGit(source.object.kind) || !lag?.commits) return null;

  const revision = reader.object.source?.observedSourceRevision ?? reader.object.revision;
  const range = revisionOrder.range(
    trackedRefOf(source.object),
    { revision, origin: null },
    { revision: lag.wanted, origin: null },
  );
  const readers = reader === source ? view.dependents(source.resource) : [reader];
  const builds = readers.flatMap(({ object }) => buildOf(object) ?? []);
  return range && { source, range, builds: builds.length > 0 && !source.object.source?.includes ? builds : null };
}
