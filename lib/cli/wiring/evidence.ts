import type { Audit } from '../../access/audit';
import type { Views } from '../../access/views';
import { diagnose } from '../../analysis/diagnosis/diagnose';
import { ClusterFacts } from '../../evidence/cluster-facts';
import type { Clusters } from '../../fleet/collector/clusters';
import type { Route } from '../../server/route';
import { evidenceRoutes } from '../../server/routes/evidence';
import type { Core } from './core';

export function wireEvidence(parts: Core & { clusters: Clusters; views: Views; audit: Audit }): { routes: Route[] } {
  const { fleet, clusters, views, audit } = parts;
  const facts = new ClusterFacts(clusters, fleet, parts.log);
  parts.onStop(() => facts.stop());
  fleet.advise({ diagnose: (...args) => diagnose(...args, facts) });
  // Collectors start earlier, so some failures may have been assessed already.
  fleet.refresh(
    [...fleet.view.entries()].flatMap(({ resource }) =>
      resource.status === 'failed' || resource.status === 'blocked' ? [resource] : [],
    ),
  );
  return { routes: evidenceRoutes(views, clusters, audit) };
}
