import { filterForViewer } from '../../../../lib/analysis/permissions/filter-for-viewer';
import { Cluster } from '../../../../lib/api/cluster';
import { Leftover, Terminating } from '../../../../lib/api/deletion';
import { HistoryType } from '../../../../lib/api/history';
import { Incident } from '../../../../lib/api/incident';
import { Resource } from '../../../../lib/api/resource';
import type { Rig } from '../../../support/history-fleet';

const VIEWERS = {
  apps: ['demo-folly', 'flux-system'],
  shop: ['demo-offsite', 'shop'],
  analytics: ['demo-folly', 'analytics'],
  tenant: ['edge', 'shop'],
};

/** This warning is worked out for the viewer at each reading, and the first release did not have it. */
const asStored = (resource: Resource) => ({
  ...resource,
  warnings: resource.warnings.filter(({ code }) => code !== 'delivery-hidden'),
});

/** What viewers who may each see one namespace of one cluster get of the rows, and of the fleet at these moments. */
export async function restrictedAnswers({ history }: Rig, moments: string[]) {
  const answers = [];
  for (const [key, [cluster, namespace]] of Object.entries(VIEWERS)) {
    const permissions = {
      key,
      seesAll: false,
      canSeeCluster: (name: string) => name === cluster,
      canSee: (ref: { cluster: string; namespace: string }) => ref.cluster === cluster && ref.namespace === namespace,
    };
    const { items } = await history.list(permissions, { type: HistoryType.options, to: moments.at(-1) }, 10_000);
    const fleets = [];
    for (const at of moments) {
      const view = filterForViewer(await history.viewAt(at), permissions);
      const { terminating, leftovers, incidents } = view.deletions(cluster);
      fleets.push({
        clusters: Cluster.array().parse(view.clusters()),
        resources: [...view.entries()].map(({ resource }) => Resource.parse(asStored(resource))),
        terminating: Terminating.array().parse(terminating),
        leftovers: Leftover.array().parse(leftovers),
        incidents: Incident.array().parse(incidents),
      });
    }
    answers.push({ items, fleets });
  }
  return answers;
}
