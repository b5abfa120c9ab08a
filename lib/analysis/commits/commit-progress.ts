import { type ClusterProgress, type CommitProgress, CommitState } from '../../api/commit';
import { fetchesGit } from '../../flux/kinds';
import { originCommitOf } from '../../flux/revision';
import { nameClusters } from '../../formats/plural';
import { describeCommit, type FoundCommit, hasFetched, sourcesOf, sourcesOn } from '../lag/find-commits';
import { trackedRefOf } from '../lag/tracked-ref';
import type { Entry } from '../view/entry';
import { progressOn, worstOf } from './cluster-progress';
import type { CommitSearch } from './commit-search';

/** Where a commit is on each cluster of the view, or on those named. `found` is null for one that nothing knows. */
export function commitProgress(found: FoundCommit | null, search: CommitSearch, only?: string[]): CommitProgress {
  const { fleet, view, revisionOrder, sha } = search;
  const repositories = found?.repositories ?? [];
  const mirror = revisionOrder.mirrorWith(sha);
  const carries = ({ object }: Entry): boolean => {
    const tracked = trackedRefOf(object);
    const origin = tracked.type === 'oci' ? originCommitOf(object.originRevision) : null;
    return repositories.includes(tracked.repository) || Boolean(origin && mirror?.graph.get(origin));
  };
  const shown = sourcesOf(view).filter(carries);
  const gitSources = shown.filter(({ object }) => fetchesGit(object.kind));
  const described =
    gitSources.find(
      ({ object }) => hasFetched(object, revisionOrder) && revisionOrder.git(trackedRefOf(object))?.graph.get(sha),
    ) ?? gitSources[0];
  const commit = found && describeCommit(sha, described, revisionOrder);
  const clusters = view
    .clusters()
    .filter(({ name }) => !only || only.includes(name))
    .map((cluster) => {
      const isUnchecked = view.visibility(cluster.name) === 'unknown';
      return progressOn(cluster, found && (isUnchecked ? [] : sourcesOn(fleet, cluster.name).filter(carries)), search);
    });
  const concerned = clusters.filter((cluster) => cluster.concerned);
  const unknown =
    revisionOrder.mirrors.size > 0
      ? 'Neither git nor any cluster knows this commit.'
      : 'No cluster has been seen to fetch this commit. Without --git, Headway cannot tell whether a later one contains it.';
  return {
    sha,
    commit,
    repositories: repositories.filter((key) => shown.some(({ object }) => trackedRefOf(object).repository === key)),
    basis: found && search.change ? 'git' : 'observed',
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
const [OFF_BRANCH, UNTOUCHED] = ['not on what is followed by', 'nothing to apply on'];

const phraseOf = ({ state, untouched, offBranch }: ClusterProgress): string =>
  untouched ? UNTOUCHED : offBranch && state === 'not-fetched' ? OFF_BRANCH : PHRASES[state];

function summarise(clusters: ClusterProgress[]): string {
  const parts = [...CommitState.options.map((state) => PHRASES[state]), OFF_BRANCH, UNTOUCHED].flatMap((phrase) => {
    const names = clusters.filter((cluster) => phraseOf(cluster) === phrase).map(({ name }) => name);
    return names.length > 0 ? `${phrase} ${nameClusters(names)}` : [];
  });
  const sentence = parts.join('; ') || 'no cluster deploys it to anything that you may see';
  return `${sentence.charAt(0).toUpperCase()}${sentence.slice(1)}.`;
}
