import pLimit from 'p-limit';
import { resourceName } from '../../analysis/deletion/findings';
import type { Unchecked } from '../../api/deletion';
import type { KubeClient } from '../../kube/client';
import type { ApiResource, Discovery } from '../../kube/discovery';
import { asKubeError, hasStatus } from '../../kube/error';
import { type Found, type Holdings, isDeleting } from './holdings';
import { listMetadata, type Scope } from './list';
import { pick } from './pick';

/** One cluster, and where what is read from it goes. */
export interface Reading {
  cluster: string;
  client: KubeClient;
  holdings: Holdings;
  signal: AbortSignal;
}

export interface SweepResult {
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
  { cluster, client, holdings, signal }: Reading,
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
        const object = pick(cluster, resource, metadata);
        if (object && (!isDeleting(object) || ++terminating <= MAX_TERMINATING_OF_A_KIND)) found.push(object);
      }
    }
  } catch (error) {
    // 404: the kind is gone, and its objects with it.
    if (!hasStatus(error, 404)) {
      holdings.doubt(resource, scope);
      throw error;
    }
  }
  holdings.record(resource, scope, found, { startedAt, count });
  return { count, cut: Math.max(0, terminating - MAX_TERMINATING_OF_A_KIND) };
}

/** Reads every kind once. `namespaces` are tried where a cluster-wide list is forbidden. */
export async function sweep(reading: Reading, discovery: Discovery, namespaces: string[]): Promise<SweepResult> {
  const { holdings, signal } = reading;
  const resources = discovery.resources.filter(canHoldAnything);
  const result: SweepResult = { kinds: 0, objects: 0, notChecked: [] };
  const skipped = (resource: string, reason: Unchecked['reason'], message: string): void =>
    void result.notChecked.push({ resource, reason, message });
  let silent = 0;

  async function readPermitted(resource: ApiResource): Promise<void> {
    const permitted: string[] = [];
    for (const namespace of resource.namespaced ? namespaces : []) {
      try {
        const { count } = await read(reading, resource, { namespace }, true);
        result.objects += count;
        permitted.push(namespace);
      } catch (error) {
        if (!hasStatus(error, 403)) throw error;
      }
    }
    holdings.forget(resource, ({ namespace }) => permitted.includes(namespace));
    const message = permitted.length > 0 ? `May be listed only in ${permitted.join(', ')}.` : 'May not be listed.';
    skipped(resourceName(resource), 'forbidden', message);
  }

  async function readKind(resource: ApiResource): Promise<void> {
    try {
      const { count, cut } = await read(reading, resource, {}, true);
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
  for (const resource of holdings.resources()) {
    if (discovery.failed.some(({ group }) => group === resource.group)) continue;
    if (!served.has(resourceName(resource))) holdings.forget(resource);
  }
  for (const { group, version } of discovery.failed) {
    skipped(`${group}/${version}`, 'unavailable', 'Its API does not answer, so its kinds are unknown.');
  }
  result.notChecked.sort((a, b) => a.resource.localeCompare(b.resource));
  return result;
}
