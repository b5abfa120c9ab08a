import type { Views } from '../../access/views';
import type { Clusters } from '../../fleet/collector/clusters';
import { type Sweeps, startSweeps } from '../../fleet/sweep/sweeps';
import type { Route } from '../../server/route';
import { deletionRoutes } from '../../server/routes/deletion';
import type { Core } from './core';

interface Parts extends Core {
  clusters: Clusters;
  views: Views;
}

export async function wireDeletion(parts: Parts): Promise<{ routes: Route[]; sweeps: Sweeps }> {
  const { settings, fleet, clusters, log, topics } = parts;
  const sweeps = startSweeps({
    fleet,
    clusters,
    log,
    intervalMs: settings.sweepInterval,
    stuckAfterMs: settings.stuckAfter,
    onCoverage: () => topics.publish('fleet'),
  });
  parts.onStop(sweeps.stop);
  return { routes: deletionRoutes(parts.views, sweeps), sweeps };
}
