import {
  CirclePlay,
  CirclePlus,
  GitCommitHorizontal,
  type LucideIcon,
  Pencil,
  Play,
  TriangleAlert,
  Wifi,
  WifiOff,
} from 'lucide-react';
import { STATUS_LOOK } from '@/app/_ui/status';
import type { Tone } from '@/app/_ui/tone';
import type { FeedCategory } from '@/lib/api/history';

const quiet = (icon: LucideIcon) => ({ icon, tone: 'neutral' as const });

export const CATEGORY_LOOK: Record<FeedCategory, { icon: LucideIcon; tone: Tone }> = {
  delivery: quiet(GitCommitHorizontal),
  failed: STATUS_LOOK.failed,
  blocked: STATUS_LOOK.blocked,
  recovered: STATUS_LOOK.ready,
  suspended: STATUS_LOOK.suspended,
  resumed: quiet(CirclePlay),
  updated: quiet(Pencil),
  slow: STATUS_LOOK.reconciling,
  unknown: STATUS_LOOK.unknown,
  discovered: quiet(CirclePlus),
  created: quiet(CirclePlus),
  terminating: STATUS_LOOK.terminating,
  deleted: STATUS_LOOK.deleted,
  stuck: STATUS_LOOK.terminating,
  released: STATUS_LOOK.deleted,
  unreachable: { icon: WifiOff, tone: 'bad' },
  reconnected: { icon: Wifi, tone: 'good' },
  action: quiet(Play),
  warning: { icon: TriangleAlert, tone: 'warn' },
};
