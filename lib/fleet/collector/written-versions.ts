import type { WorkloadName } from '../../analysis/workloads/workload-kinds';
import { WORKLOAD_KINDS } from '../../analysis/workloads/workload-kinds';
import type { Ref } from '../../api/ref';
import { OWNER_LABELS } from '../../flux/owner-labels';
import { groupBy } from '../../formats/collections';
import { record } from '../../formats/json';
import type { KubeClient } from '../../kube/client';
import { hasStatus } from '../../kube/error';
import { resourcePath } from '../../kube/paths';

/** The watch on a kind in a namespace has delivered a run's changes once it reaches this resource version. */
export interface WrittenVersion {
  kind: string;
  namespace: string;
  version: number;
}

/**
 * Asks the API server how new an owner's workloads are. Each kind has a watch of its own, so Flux's Ready can arrive
 * before the change that it speaks of; a list that begins after it cannot.
 */
export async function writtenVersions(
  client: KubeClient,
  owner: Ref,
  places: WorkloadName[],
  signal: AbortSignal,
): Promise<WrittenVersion[]> {
  const labels = OWNER_LABELS.find(({ kind }) => kind === owner.kind);
  const labelSelector = `${labels?.name}=${owner.name},${labels?.namespace}=${owner.namespace}`;
  const written: WrittenVersion[] = [];
  for (const [first, ...more] of groupBy(places, ({ kind, namespace }) => [`${kind}/${namespace}`]).values()) {
    const { kind, namespace, name } = first;
    const resource = WORKLOAD_KINDS.find((each) => each.kind === kind);
    if (!resource) continue;
    const select = name && more.length === 0 ? { fieldSelector: `metadata.name=${name}` } : { labelSelector };
    let version = 0;
    try {
      const path = resourcePath(resource, { namespace });
      for await (const { items } of client.list(path, { ...select, metadataOnly: true, signal })) {
        for (const { metadata } of items) version = Math.max(version, Number(record(metadata).resourceVersion) || 0);
      }
    } catch (error) {
      // No second try mends a name that no object can have, or a refusal.
      if (!hasStatus(error, 400, 403)) throw error;
    }
    written.push({ kind, namespace, version });
  }
  return written;
}
