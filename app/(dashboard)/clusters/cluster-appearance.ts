import { CircleCheck, CircleDashed, TriangleAlert, Unplug } from 'lucide-react';
import type { Appearance } from '@/app/_ui/status';
import type { ClusterState } from '@/lib/api/cluster';

/** Worst first. */
export const CLUSTER_APPEARANCE: Record<ClusterState, Appearance> = {
  unreachable: { label: 'Unreachable', tone: 'bad', icon: Unplug },
  degraded: { label: 'Degraded', tone: 'warn', icon: TriangleAlert },
  connecting: { label: 'Connecting', tone: 'neutral', icon: CircleDashed },
  connected: { label: 'Connected', tone: 'good', icon: CircleCheck },
};
