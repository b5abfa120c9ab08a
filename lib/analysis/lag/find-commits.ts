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

/** The commits with this prefix, in the repositories that the view has a source of. Several make it ambiguous. */
export function findCommits(view: FleetView, prefix: string, known: RevisionOrder): FoundCommit[] {
  const found = new Map<string, Set<string>>();
  const searched = new Set<object>();
  const once = <T extends object>(place: T | undefined): T | undefined =>
    place && !searched.has(place) && searched.add(place) ? place : undefined;
  for (const source of sourcesOf(view)) {
    const { object } = source;
    const track = trackedRefOf(object);
    const positions = [
      { revision: object.revision, origin: object.originRevision },
      ...(once(known.log.order(track.key))?.list() ?? []),
      ...(known.git(track) ? [] : [...revisionsUsed(view, source)].map((revision) => ({ revision, origin: null }))),
    ];
    const held = positions.flatMap((position) => commitAt(track, position) ?? []);
    for (const sha of [...held, ...(once(known.git(track))?.graph.withPrefix(prefix) ?? [])]) {
      if (sha.startsWith(prefix)) found.set(sha, (found.get(sha) ?? new Set<string>()).add(track.repository));
    }
  }
  return [...found].map(([sha, repositories]) => ({ sha, repositories: [...repositories].sort() }));
}

/** What git says of a commit is told only through a GitRepository of its repository, which the viewer must see. */
export function describeCommit(sha: string, source: Entry | undefined, known: RevisionOrder): CommitDetails {
  const track = source && trackedRefOf(source.object);
  const commit = track && known.git(track)?.graph.get(sha);
  const url = track?.type === 'git' ? source?.object.source?.url : null;
  return {
    sha,
    subject: commit?.subject ?? null,
    author: commit?.author ?? null,
    time: commit ? new Date(commit.time).toISOString() : null,
    url: url ? commitUrl(url, sha) : null,
  };
}
