import pLimit from 'p-limit';
import { resourceName } from '../../analysis/deletion/scanned-object';
import type { Unchecked } from '../../api/deletion';
import type { KubeClient } from '../../kube/client';
import type { ApiResource, Discovery } from '../../kube/discovery';
import { asKubeError, hasStatus } from '../../kube/error';
import { listMetadata, type Scope } from './list-metadata';
import { type Found, isDeleting, type ScannedObjects } from './scanned-objects';
import { selectMetadata } from './select-metadata';

/** One cluster, and where what is read from it goes. */
export interface ScanTarget {
  cluster: string;
  client: KubeClient;
  scanned: ScannedObjects;
  signal: AbortSignal;
}

export interface ScanResult {
  kinds: number;
  objects: number;
  notChecked: Unchecked[];
}

export const CONCURRENT_LISTS = 4;
const MAX_TERMINATING_OF_A_KIND = 1000;
/** So many kinds in a row with no answer at all mean that the server is gone, not one aggregated API. */
const MAX_SILENT_KINDS = 8;

/** What cannot be deleted is neither Terminating nor left behind. Events are legion and expire by themselves. */
const canHoldAnything = ({ group, kind, verbs }: ApiResource): boolean =>
  verbs.includes('delete') && !(kind === 'Event' && (group === '' || group === 'events.k8s.io'));

/** Lists, keeps what matters and records it. Returns how many objects it saw, and how many it had no room for. */
export async function read(
  { cluster, client, scanned, signal }: ScanTarget,
  resource: ApiResource,
  scope: Scope,
  cached = false,
): Promise<{ count: number; cut: number }> {
  const startedAt = performance.now();
  const found: Found[] = [];
  let count = 0;
  let terminating = 0;
  try {
    for await (const page of listMetadata(client, resource, scope, { cached, signal })) {
      count += page.count;
      for (const metadata of page.items) {
        const object = selectMetadata(cluster, resource, metadata);
        if (object && (!isDeleting(object) || ++terminating <= MAX_TERMINATING_OF_A_KIND)) found.push(object);
      }
    }
  } catch (error) {
    // 404: the kind is gone, and its objects with it.
    if (!hasStatus(error, 404)) {
      scanned.markStale(resource, scope);
      throw error;
    }
  }
  scanned.record(resource, scope, found, { startedAt, count });
  return { count, cut: Math.max(0, terminating - MAX_TERMINATING_OF_A_KIND) };
}

/** Reads every kind once. `namespaces` are tried where a cluster-wide list is forbidden. */
export async function scanCluster(target: ScanTarget, discovery: Discovery, namespaces: string[]): Promise<ScanResult> {
  const { scanned, signal } = target;
  const resources = discovery.resources.filter(canHoldAnything);
  const result: ScanResult = { kinds: 0, objects: 0, notChecked: [] };
  const skipped = (resource: string, reason: Unchecked['reason'], message: string): void =>
    void result.notChecked.push({ resource, reason, message });
  let silent = 0;

  async function readPermitted(resource: ApiResource): Promise<void> {
    const permitted: string[] = [];
    for (const namespace of resource.namespaced ? namespaces : []) {
      try {
        const { count } = await read(target, resource, { namespace }, true);
        result.objects += count;
        permitted.push(namespace);
      } catch (error) {
        if (!hasStatus(error, 403)) throw error;
      }
    }
    scanned.forget(resource, ({ namespace }) => permitted.includes(namespace));
    const message = permitted.length > 0 ? `May be listed only in ${permitted.join(', ')}.` : 'May not be listed.';
    skipped(resourceName(resource), 'forbidden', message);
  }

  async function readKind(resource: ApiResource): Promise<void> {
    try {
      const { count, cut } = await read(target, resource, {}, true);
      result.kinds++;
      result.objects += count;
      if (cut > 0) skipped(resourceName(resource), 'too-many', `${cut} more are Terminating than are shown.`);
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      await readPermitted(resource);
    }
  }

  const limit = pLimit(CONCURRENT_LISTS);
  await limit.map(resources, async (resource) => {
    try {
      await readKind(resource);
      silent = 0;
    } catch (cause) {
      const error = asKubeError(cause);
      if (signal.aborted || error.status === 401 || (error.status === 0 && ++silent >= MAX_SILENT_KINDS)) {
        limit.clearQueue();
        throw error;
      }
      skipped(resourceName(resource), error.status === 503 ? 'unavailable' : 'failed', error.message.slice(0, 300));
    }
  });

  const served = new Set(resources.map(resourceName));
  for (const resource of scanned.resources()) {
    if (discovery.failed.some(({ group }) => group === resource.group)) continue;
    if (!served.has(resourceName(resource))) scanned.forget(resource);
  }
  for (const { group, version } of discovery.failed) {
    skipped(`${group}/${version}`, 'unavailable', 'Its API does not answer, so its kinds are unknown.');
  }
  result.notChecked.sort((a, b) => a.resource.localeCompare(b.resource));
  return result;
}
