import { ruleFor } from '../../analysis/deletion/known-finalizers';
import type { ControllerFacts } from '../../analysis/deletion/scanned-object';
import { number, record, text, time } from '../../formats/json';
import type { CachedReads } from './cached-reads';

const LEASES = { group: 'coordination.k8s.io', version: 'v1', plural: 'leases' };
const DEPLOYMENTS = { group: 'apps', version: 'v1', plural: 'deployments' };
const UNKNOWN: ControllerFacts = { state: 'unknown', deployment: null };
/** Some charts give these the operator's own label. */
const HELPER = /webhook|cainjector|cert-controller|metrics/;
/** A Lease is renewed every few seconds; the rest is room for a skewed clock. */
const LEASE_LAPSED_MS = 15 * 60_000;
const LEASE_FRESH_MS = 2 * 60_000;

/** Managed control planes hide their Leases, so a missing one proves nothing. */
async function byLease(lookups: CachedReads, name: string): Promise<ControllerFacts> {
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

/** Most operators can be installed under any name, so finding none proves nothing. */
async function byDeployment(
  lookups: CachedReads,
  cluster: string,
  pattern: RegExp,
  fixedName: boolean,
): Promise<ControllerFacts> {
  const all = await lookups.list(DEPLOYMENTS, {}, { ttl: 30_000, metadataOnly: true }, ({ metadata }) => {
    const { namespace, name, labels } = record(metadata);
    const deployment = { cluster, kind: 'Deployment', namespace: text(namespace) ?? '', name: text(name) ?? '' };
    return { deployment, names: [deployment.name, text(record(labels)['app.kubernetes.io/name']) ?? ''] };
  });
  if (!all) return UNKNOWN;
  let stopped: ControllerFacts | undefined;
  for (const { deployment, names } of all) {
    if (HELPER.test(deployment.name) || !names.some((name) => pattern.test(name))) continue;
    const available = await lookups.list(
      DEPLOYMENTS,
      deployment,
      { ttl: 10_000 },
      ({ status }) => number(record(status).availableReplicas) ?? 0,
    );
    if (!available) return UNKNOWN;
    if (available[0]) return { state: 'running', deployment };
    // With no answer at all, it was deleted after the list.
    if (available.length > 0) stopped ??= { state: 'not-running', deployment };
  }
  return stopped ?? (fixedName ? { state: 'not-running', deployment: null } : UNKNOWN);
}

/** Whether the controller behind a finalizer runs, where its Lease or its Deployment can tell. */
export function controllerOf(lookups: CachedReads, cluster: string, finalizer: string): Promise<ControllerFacts> {
  const { lease, deployment, fixedName = false } = ruleFor(finalizer);
  if (lease) return byLease(lookups, lease);
  return deployment ? byDeployment(lookups, cluster, deployment, fixedName) : Promise.resolve(UNKNOWN);
}
