import type { Cluster } from '../../api/cluster';
import { type ClusterProgress, type CommitObject, type CommitProgress, CommitState } from '../../api/commit';
import type { Ref } from '../../api/ref';
import { fetchesGit } from '../../flux/kinds';
import { describeRef, refKey } from '../../flux/ref';
import { originCommitOf } from '../../flux/revision';
import { nameClusters, plural } from '../../formats/plural';
import type { Entry } from '../view/entry';
import type { FleetView } from '../view/fleet-view';
import { compareRefs } from '../view/name-order';
import { perCluster } from '../view/per-cluster-cache';
import { type CommitSearch, SourceProgress } from './commit-progress-by-source';
import { describeCommit, type FoundCommit, sourcesOf, sourcesOn } from './find-commits';
import { trackedRefOf } from './tracked-ref';

const rank = ({ state }: { state: CommitState }): number => CommitState.options.indexOf(state);
const worstOf = (items: { state: CommitState }[]): CommitState =>
  CommitState.options.find((state) => items.some((item) => item.state === state)) ?? 'unknown';
const latest = (times: (string | null)[]): string | null =>
  times.includes(null) ? null : (times.toSorted().at(-1) ?? null);

/** Where a commit is on each cluster. `found` is null for one that nothing knows. */
export function commitProgress(found: FoundCommit | null, search: CommitSearch): CommitProgress {
  const { view, revisionOrder, sha } = search;
  const repositories = found?.repositories ?? [];
  const mirror = revisionOrder.mirrorWith(sha);
  const carries = ({ object }: Entry): boolean => {
    const tracked = trackedRefOf(object);
    const origin = tracked.type === 'oci' ? originCommitOf(object.originRevision) : null;
    return repositories.includes(tracked.repository) || Boolean(found && origin && mirror?.graph.get(origin));
  };
  const gitSources = sourcesOf(view).filter((source) => fetchesGit(source.object.kind) && carries(source));
  const described =
    gitSources.find(({ object }) => revisionOrder.git(trackedRefOf(object))?.graph.get(sha)) ?? gitSources[0];
  const commit = found && describeCommit(sha, described, revisionOrder);
  const clusters = view
    .clusters()
    .map((cluster) => progressOn(cluster, sourcesOn(view, cluster.name).filter(carries), found !== null, search));
  const concerned = clusters.filter((cluster) => cluster.concerned);
  const unknown =
    revisionOrder.mirrors.size > 0
      ? 'Neither git nor any cluster knows this commit.'
      : 'No cluster has been seen to fetch this commit. Without --git, Headway cannot tell whether a later one contains it.';
  return {
    sha,
    commit,
    repositories,
    basis: commit?.time ? 'git' : 'observed',
    state: worstOf(concerned),
    summary: found ? summarise(concerned) : unknown,
    clusters,
  };
}

const PHRASES: Record<CommitState, string> = {
  failed: 'failed on',
  blocked: 'blocked on',
  'not-fetched': 'not fetched by',
  unknown: 'unknown on',
  fetched: 'being applied on',
  applied: 'applied on',
};

function summarise(clusters: ClusterProgress[]): string {
  const parts = CommitState.options.flatMap((state) => {
    const names = clusters.filter((cluster) => cluster.state === state).map(({ name }) => name);
    return names.length > 0 ? `${PHRASES[state]} ${nameClusters(names)}` : [];
  });
  const sentence = parts.join('; ') || 'no cluster deploys from its repository';
  return `${sentence.charAt(0).toUpperCase()}${sentence.slice(1)}.`;
}

function progressOn(cluster: Cluster, entries: Entry[], found: boolean, search: CommitSearch): ClusterProgress {
  const all = entries.map((entry) => new SourceProgress(entry, search));
  // A source that follows another branch, or is pinned, holds nothing up where another brings the commit.
  const progresses = all.some(({ expected }) => expected) ? all.filter(({ expected }) => expected) : all;
  const sources = progresses.map((progress) => progress.step()).sort((a, b) => rank(a) - rank(b) || compareRefs(a, b));
  const reading = worstOfEach(progresses.flatMap((progress) => progress.objects()));
  const affected = reading.filter((object) => object.affected !== false);
  const objects = affected.length > 0 ? affected : reading;
  const counts = Object.fromEntries(CommitState.options.map((state) => [state, 0])) as ClusterProgress['counts'];
  for (const { state } of objects) counts[state]++;

  const stale = cluster.state === 'unreachable' || !cluster.synced || entries.some(({ resource }) => resource.stale);
  const lastKnown = worstOf(objects.length > 0 ? objects : sources);
  // What was applied stays applied; anything short of that may have moved on unseen.
  const state = stale && (lastKnown !== 'applied' || !cluster.synced) ? 'unknown' : lastKnown;

  const uncertainty = sources.length === 0 ? uncertaintyAbout(cluster, search.view) : null;

  const summary = (): string => {
    if (state !== lastKnown || (stale && sources.length === 0)) return 'The cluster is not being heard from.';
    if (!found) return 'The commit is not known.';
    if (sources.length === 0) return uncertainty ?? 'It does not deploy from this repository.';
    const [worst] = objects;
    const untouched =
      affected.length === 0 && reading.length > 0 ? 'The commit touches nothing that is built here. ' : '';
    if (!worst || state === 'not-fetched' || state === 'unknown') return `${untouched}${sources[0]?.summary}`;
    const share = `${counts.applied.toLocaleString('en')} of ${plural(objects.length, 'object')}`;
    if (state === 'applied')
      return (
        untouched.trim() ||
        `Applied by ${objects.length === 1 ? describeRef(worst) : `the ${plural(objects.length, 'object')} that it ${worst.affected ? 'affects' : 'may affect'}`}.`
      );
    if (state === 'fetched') return `${untouched}Fetched, and applied by ${share} so far.`;
    return `${untouched}${describeRef(worst)} ${state === 'failed' ? 'fails' : 'is held up'}; applied by ${share}.`;
  };
  return {
    name: cluster.name,
    state,
    summary: summary(),
    stale,
    concerned: sources.length > 0 || stale || uncertainty !== null,
    fetchedAt: latest(sources.map(({ at }) => at)),
    appliedAt: state === 'applied' ? latest(objects.map(({ at }) => at)) : null,
    sources,
    objects,
    counts,
    unaffected: reading.length - affected.length,
  };
}

/** Why a cluster that shows no source of the repository may deploy from it all the same. */
function uncertaintyAbout(cluster: Cluster, view: FleetView): string | null {
  const coverage = cluster.kinds.find(({ kind }) => fetchesGit(kind));
  const whole = coverage
    ? !coverage.namespaces && ['watch', 'poll'].includes(coverage.mode)
    : !cluster.problem || cluster.problem.code === 'flux-not-installed';
  if (!whole) return 'Not all of its GitRepositories can be read, so it may deploy from this repository.';
  const lost = lostSourceOn(view, cluster.name);
  return lost && `${describeRef(lost)} does not exist, and may have been its source of this repository.`;
}

const lostSourceOn = perCluster((view, cluster): Ref | null => {
  for (const { object } of view.entries(cluster)) {
    if (object.sourceRef && fetchesGit(object.sourceRef.kind) && view.isMissing(object.sourceRef))
      return object.sourceRef;
  }
  return null;
});

/** A release can be reached both through its chart and through the Kustomization that applies it. */
function worstOfEach(objects: CommitObject[]): CommitObject[] {
  const kept = new Map<string, CommitObject>();
  const untouched = ({ affected }: CommitObject): number => Number(affected === false);
  for (const object of objects.toSorted((a, b) => untouched(a) - untouched(b) || rank(a) - rank(b))) {
    if (!kept.has(refKey(object))) kept.set(refKey(object), object);
  }
  return [...kept.values()].sort((a, b) => rank(a) - rank(b) || compareRefs(a, b));
}
