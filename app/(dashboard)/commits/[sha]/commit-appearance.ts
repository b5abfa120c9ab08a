import { Ban, CircleCheck, CircleQuestionMark, CircleX, ClockArrowDown, RefreshCw } from 'lucide-react';
import type { Appearance } from '@/app/_ui/status';
import type { CommitState } from '@/lib/api/commit';

/** Worst first. */
export const COMMIT_APPEARANCE: Record<CommitState, Appearance> = {
  failed: { label: 'Failed', tone: 'bad', icon: CircleX },
  blocked: { label: 'Blocked', tone: 'warn', icon: Ban },
  'not-fetched': { label: 'Not fetched', tone: 'neutral', icon: ClockArrowDown },
  unknown: { label: 'Unknown', tone: 'neutral', icon: CircleQuestionMark },
  fetched: { label: 'Fetched', tone: 'info', icon: RefreshCw },
  applied: { label: 'Applied', tone: 'good', icon: CircleCheck },
};
