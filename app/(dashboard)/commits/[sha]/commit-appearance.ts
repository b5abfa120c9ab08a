import {
  Ban,
  CircleCheck,
  CircleMinus,
  CircleQuestionMark,
  CircleX,
  ClockArrowDown,
  GitBranch,
  RefreshCw,
} from 'lucide-react';
import type { Appearance } from '@/app/_ui/status';
import type { ClusterProgress, CommitState } from '@/lib/api/commit';

/** Worst first. */
export const COMMIT_APPEARANCE: Record<CommitState, Appearance> = {
  failed: { label: 'Failed', tone: 'bad', icon: CircleX },
  blocked: { label: 'Blocked', tone: 'warn', icon: Ban },
  'not-fetched': { label: 'Not fetched', tone: 'neutral', icon: ClockArrowDown },
  unknown: { label: 'Unknown', tone: 'neutral', icon: CircleQuestionMark },
  fetched: { label: 'Fetched', tone: 'info', icon: RefreshCw },
  applied: { label: 'Applied', tone: 'good', icon: CircleCheck },
};

const UNTOUCHED: Appearance = { label: 'Not affected', tone: 'neutral', icon: CircleMinus };
const OFF_BRANCH: Appearance = { label: 'Not on its branch', tone: 'neutral', icon: GitBranch };

/** All that a cluster can show, worst first. */
export const CLUSTER_APPEARANCES = [...Object.values(COMMIT_APPEARANCE), OFF_BRANCH, UNTOUCHED];

export const appearanceOn = ({ state, untouched, offBranch }: ClusterProgress): Appearance =>
  untouched ? UNTOUCHED : offBranch && state === 'not-fetched' ? OFF_BRANCH : COMMIT_APPEARANCE[state];
