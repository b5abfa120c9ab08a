import type { Deletions } from '../../lib/analysis/view/fleet-view';
import { startCollectors } from '../../lib/fleet/collector/start-collectors';
import { Fleet } from '../../lib/fleet/fleet';
import { type Scans, startScans } from '../../lib/fleet/scan/start-scans';

export interface ScannedFleet {
  fleet: Fleet;
  scans: Scans;
  found(cluster: string): Deletions;
  /** Whatever was logged as an error. */
  errors: unknown[];
  stop(): Promise<void>;
}

interface SweepingOptions {
  kubeconfig: string;
  namespace?: string[];
  intervalMs?: number;
  stuckAfterMs?: number;
}

/** Collectors, the fleet and the sweeps, with no server around them. */
export function startScannedFleet({
  kubeconfig,
  namespace,
  intervalMs = 60_000,
  stuckAfterMs = 300_000,
}: SweepingOptions): ScannedFleet {
  const errors: unknown[] = [];
  const log = { error: (error: unknown) => void errors.push(error), debug: () => {} };
  const fleet = new Fleet(log);
  const clusters = startCollectors({ kubeconfig: [kubeconfig], namespace }, fleet);
  const scans = startScans({ fleet, clusters, log, intervalMs, stuckAfterMs, onCoverage: () => {} });
  return {
    fleet,
    scans,
    found: (cluster) => fleet.view.deletions(cluster),
    errors,
    async stop() {
      scans.stop();
      await clusters.stop();
      fleet.stop();
    },
  };
}
