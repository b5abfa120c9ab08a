import { CircleCheck, CircleDashed, CircleQuestionMark, CircleX, RefreshCw, TriangleAlert } from 'lucide-react';
import type { Verdict } from '@/lib/api/overview';
import type { Appearance } from './status';

/** How the verdict on a fleet or a cluster looks. */
export const LEVEL_APPEARANCE: Record<Verdict['level'], Appearance> = {
  failing: { label: 'Failing', tone: 'bad', icon: CircleX },
  attention: { label: 'Attention', tone: 'warn', icon: TriangleAlert },
  progressing: { label: 'In progress', tone: 'info', icon: RefreshCw },
  unknown: { label: 'Unknown', tone: 'neutral', icon: CircleQuestionMark },
  ok: { label: 'Healthy', tone: 'good', icon: CircleCheck },
  empty: { label: 'No objects', tone: 'neutral', icon: CircleDashed },
};
