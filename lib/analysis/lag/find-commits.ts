import type { CommitDetails } from '../../api/commit';
import { commitUrl } from '../../flux/repository-url';
import type { Entry } from '../view/entry';
import type { FleetView } from '../view/fleet-view';
import { perCluster } from '../view/per-cluster-cache';
import { commitAt, type RevisionOrder } from './revision-order';
import { trackedRefOf } from './tracked-ref';

/** A cluster's GitRepositories and OCIRepositories. */
export const sourcesOn = perCluster((view, cluster): Entry[] =>
  [...view.entries(cluster)].filter(({ object }) => object.source && trackedRefOf(object).type !== 'other'),
);

export const sourcesOf = (view: FleetView): Entry[] => view.clusters().flatMap(({ name }) => sourcesOn(view, name));

/** The revisions that a source's Kustomizations have applied or tried. */
export function revisionsUsed(view: FleetView, source: Entry): Set<string> {
  const revisions = new Set<string>();
  for (const { object } of view.dependents(source.resource)) {
    const { kustomization, revision, attemptedRevision } = object;
    const used = kustomization
      ? [revision, attemptedRevision, ...kustomization.history.map((each) => each.revision)]
      : [];
    for (const each of used) if (each) revisions.add(each);
  }
  return revisions;
}

export interface FoundCommit {
  sha: string;
  /** The keys of the repositories that know it. */
  repositories: string[];
}

/** The commits with this prefix, in the repositories of these sources. Several make it ambiguous. */
export function findCommits(
  view: FleetView,
  sources: Entry[],
  prefix: string,
  revisionOrder: RevisionOrder,
): FoundCommit[] {
  const found = new Map<string, Set<string>>();
  const searched = new Set<object>();
  const once = <T extends object>(place: T | undefined): T | undefined =>
    place && !searched.has(place) && searched.add(place) ? place : undefined;
  for (const source of sources) {
    const { object } = source;
    const tracked = trackedRefOf(object);
    const positions = [
      { revision: object.revision, origin: object.originRevision },
      ...(once(revisionOrder.log.order(tracked.key))?.list() ?? []),
      ...(revisionOrder.git(tracked)
        ? []
        : [...revisionsUsed(view, source)].map((revision) => ({ revision, origin: null }))),
    ];
    const held = positions.flatMap((position) => commitAt(tracked, position) ?? []);
    for (const sha of [...held, ...(once(revisionOrder.git(tracked))?.graph.withPrefix(prefix) ?? [])]) {
      if (sha.startsWith(prefix)) found.set(sha, (found.get(sha) ?? new Set<string>()).add(tracked.repository));
    }
  }
  return [...found].map(([sha, repositories]) => ({ sha, repositories: [...repositories].sort() }));
}

/** What git says of a commit is told only through a GitRepository of its repository, which the viewer must see. */
export function describeCommit(sha: string, source: Entry | undefined, revisionOrder: RevisionOrder): CommitDetails {
  const tracked = source && trackedRefOf(source.object);
  const commit = tracked && revisionOrder.git(tracked)?.graph.get(sha);
  const url = tracked?.type === 'git' ? source?.object.source?.url : null;
  return {
    sha,
    subject: commit?.subject ?? null,
    author: commit?.author ?? null,
    time: commit ? new Date(commit.time).toISOString() : null,
    url: url ? commitUrl(url, sha) : null,
  };
}
