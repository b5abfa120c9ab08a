import { ruleFor } from '../../analysis/deletion/finalizers';
import type { ControllerFacts } from '../../analysis/deletion/findings';
import { number, record, text, time } from '../../flux/json';
import type { Lookups } from './lookups';

const LEASES = { group: 'coordination.k8s.io', version: 'v1', plural: 'leases' };
const DEPLOYMENTS = { group: 'apps', version: 'v1', plural: 'deployments' };
const UNKNOWN: ControllerFacts = { state: 'unknown', deployment: null };
/** A Lease is renewed every few seconds; the rest is room for a skewed clock. */
const LEASE_LAPSED_MS = 15 * 60_000;
const LEASE_FRESH_MS = 2 * 60_000;

/** Managed control planes hide their Leases, so a missing one proves nothing. */
async function byLease(lookups: Lookups, name: string): Promise<ControllerFacts> {
  const [age] =
    (await lookups.list(LEASES, { namespace: 'kube-system', name }, { ttl: 30_000 }, ({ spec }) => {
      const renewed = time(record(spec).renewTime);
      return renewed ? Date.now() - Date.parse(renewed) : null;
    })) ?? [];
  if (age === undefined) return UNKNOWN;
  return {
    state: age < LEASE_FRESH_MS ? 'running' : age > LEASE_LAPSED_MS ? 'not-running' : 'unknown',
    deployment: null,
  };
}

async function byDeployment(lookups: Lookups, cluster: string, pattern: RegExp): Promise<ControllerFacts> {
  const all = await lookups.list(DEPLOYMENTS, {}, { ttl: 30_000, metadataOnly: true }, ({ metadata }) => {
    const { namespace, name } = record(metadata);
    return { cluster, kind: 'Deployment', namespace: text(namespace) ?? '', name: text(name) ?? '' };
  });
  if (!all) return UNKNOWN;
  const candidates = all.filter(({ name }) => pattern.test(name) && !/webhook|cainjector/.test(name));
  for (const deployment of candidates) {
    const available = await lookups.list(DEPLOYMENTS, deployment, { ttl: 10_000 }, ({ status }) =>
      number(record(status).availableReplicas),
    );
    if (!available) return UNKNOWN;
    if (available[0]) return { state: 'running', deployment };
  }
  return { state: 'not-running', deployment: candidates[0] ?? null };
}

/** Whether the controller behind a finalizer runs, where its Lease or its Deployment can tell. */
export function controllerOf(lookups: Lookups, cluster: string, finalizer: string): Promise<ControllerFacts> {
  const { lease, deployment } = ruleFor(finalizer);
  if (lease) return byLease(lookups, lease);
  return deployment ? byDeployment(lookups, cluster, deployment) : Promise.resolve(UNKNOWN);
}
