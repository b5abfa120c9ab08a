import type { ClusterProgress, CommitProgress, CommitState } from '../api/commit';
import type { Verdict } from '../api/overview';
import type { Ref } from '../api/ref';
import { permissionsOfMembers } from './link-target';
import type { LinkView } from './link-view';

const STATES: Record<CommitState, { level: Verdict['level']; words: string }> = {
  failed: { level: 'failing', words: 'Fails to apply' },
  blocked: { level: 'failing', words: 'Held up' },
  'not-fetched': { level: 'progressing', words: 'Not fetched yet' },
  unknown: { level: 'unknown', words: 'Not known' },
  fetched: { level: 'progressing', words: 'Being applied' },
  applied: { level: 'ok', words: 'Applied' },
};

/** Having arrived, or being on its way, is no comfort where what it reaches is in trouble now. */
function levelOf(state: CommitState, present: Verdict['level']): Verdict['level'] {
  const { level } = STATES[state];
  if (level === 'failing' || level === 'unknown') return level;
  if (present === 'unknown') return present;
  return present === 'failing' || present === 'attention' ? 'attention' : level;
}

const membersOn = ({ sources, objects }: ClusterProgress): Ref[] => [
  ...sources,
  ...objects.flatMap((object) => [object, ...object.blockedBy]),
];

/** A commit's link covers the sources that bring it, the objects that it changes, and what holds those up. */
export function commitLinkView({ sha, commit, state, summary, clusters }: CommitProgress): LinkView {
  const states = new Map(clusters.flatMap((each) => (each.concerned ? [[each.name, each.state]] : [])));
  const untouched = new Set(clusters.flatMap((each) => (each.untouched ? each.name : [])));
  return {
    title: commit?.subject ? `Commit ${sha.slice(0, 7)}: ${commit.subject.slice(0, 120)}` : undefined,
    permissions: { ...permissionsOfMembers(clusters.flatMap(membersOn)), canSeeCluster: (name) => states.has(name) },
    verdict: ({ verdict }) => ({
      level: levelOf(state, verdict.level),
      sentence: commit ? summary : 'No cluster is known to have this commit.',
    }),
    cluster(row) {
      const own = states.get(row.name) ?? 'unknown';
      return {
        ...row,
        level: levelOf(own, row.level),
        summary: [untouched.has(row.name) ? 'Not affected' : STATES[own].words, row.summary].filter(Boolean).join('. '),
      };
    },
  };
}
