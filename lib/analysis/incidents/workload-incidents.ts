import type { Incident } from '../../api/incident';
import { sameRef, toRef } from '../../flux/ref';
import type { FleetView } from '../view/fleet-view';
import { workloadDiagnosis } from '../workloads/failing-workloads';
import { workloadRef } from '../workloads/workloads';
import { incident } from './create-incident';

/** One for each object whose workloads fail. `controllers` are the incidents of Flux's own Deployments. */
export function workloadIncidents(view: FleetView, cluster: string, controllers: Incident[]): Incident[] {
  const incidents: Incident[] = [];
  for (const entry of view.entries(cluster)) {
    const failed = entry.workloads?.unready.filter(({ state }) => state === 'failed') ?? [];
    // A bootstrapped Flux applies its own controllers.
    const reported = failed.every((each) => controllers.some(({ root }) => sameRef(root, workloadRef(cluster, each))));
    const found = reported ? null : workloadDiagnosis(entry);
    if (!found) continue;
    const { resource } = entry;
    const root = toRef(resource);
    incidents.push(
      incident({
        type: 'workload',
        severity: 'critical',
        root,
        ...found,
        // Only a rollout is known to be that revision's doing.
        revision: failed[0]?.newSpec ? resource.revision : null,
        stale: resource.stale,
        action:
          found.diagnosis.reconcileHelps && !resource.stale
            ? { action: 'reconcile', target: root, reset: false }
            : null,
      }),
    );
  }
  return incidents;
}
