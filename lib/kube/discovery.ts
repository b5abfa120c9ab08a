import pLimit from 'p-limit';
import { type JsonObject, record, records, text, texts } from '../formats/json';
import type { KubeClient, RequestOptions } from './client';
import { asKubeError } from './error';
import { groupVersionPath, type ResourceName } from './paths';

export interface ApiResource extends ResourceName {
  kind: string;
  namespaced: boolean;
  verbs: string[];
}

export interface FailedGroup {
  group: string;
  version: string;
  message: string;
}

export interface Discovery {
  /** Every kind that can be listed, once, at the most preferred version that serves it. */
  resources: ApiResource[];
  /** Group versions that did not answer or are stale. Their kinds are unknown, not absent. */
  failed: FailedGroup[];
}

interface DiscoveryOptions extends Pick<RequestOptions, 'signal' | 'timeoutMs'> {
  /** Only these groups, which saves a request for each other group on servers before Kubernetes 1.27. */
  groups?: ReadonlySet<string>;
}

type VersionResult = ApiResource[] | FailedGroup;

const aggregated = (version: string): string =>
  `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`;
const ACCEPT = [aggregated('v2'), aggregated('v2beta1'), 'application/json'].join(',');
const LEGACY_CONCURRENCY = 8;

function fromAggregated(root: JsonObject, wanted: (group: string) => boolean): VersionResult[] {
  return records(root.items).flatMap((item) => {
    const group = text(record(item.metadata).name) ?? '';
    if (!wanted(group)) return [];
    return records(item.versions).map((entry): VersionResult => {
      const version = text(entry.version) ?? '';
      if (entry.freshness === 'Stale') return { group, version, message: 'its API service is not answering' };
      return records(entry.resources).map((resource) => ({
        group,
        version,
        plural: text(resource.resource) ?? '',
        kind: text(record(resource.responseKind).kind) ?? '',
        namespaced: resource.scope === 'Namespaced',
        verbs: texts(resource.verbs),
      }));
    });
  });
}

/** The preferred version of each group comes first. */
function legacyVersions(root: JsonObject): { group: string; version: string }[] {
  const core = texts(root.versions).map((version) => ({ group: '', version }));
  const named = records(root.groups).flatMap((entry) => {
    const versions = texts([record(entry.preferredVersion), ...records(entry.versions)].map(({ version }) => version));
    return [...new Set(versions)].map((version) => ({ group: text(entry.name) ?? '', version }));
  });
  return [...core, ...named];
}

async function readLegacy(
  client: KubeClient,
  group: string,
  version: string,
  options: RequestOptions,
): Promise<VersionResult> {
  try {
    const list = await client.get(groupVersionPath(group, version), options);
    return records(list.resources).map((resource) => ({
      group,
      version,
      plural: text(resource.name) ?? '',
      kind: text(resource.kind) ?? '',
      namespaced: resource.namespaced === true,
      verbs: texts(resource.verbs),
    }));
  } catch (error) {
    return { group, version, message: asKubeError(error).message };
  }
}

/** What the server serves. Asking again is cheap where it supports aggregated discovery. */
export async function discover(client: KubeClient, { groups, ...options }: DiscoveryOptions = {}): Promise<Discovery> {
  const wanted = (group: string): boolean => groups?.has(group) ?? true;
  const limit = pLimit(LEGACY_CONCURRENCY);
  async function readRoot(path: string): Promise<VersionResult[]> {
    const root = await client.get(path, { ...options, accept: ACCEPT, revalidate: true });
    if (root.kind === 'APIGroupDiscoveryList') return fromAggregated(root, wanted);
    const versions = legacyVersions(root).filter(({ group }) => wanted(group));
    return limit.map(versions, ({ group, version }) => readLegacy(client, group, version, options));
  }
  const results = (await Promise.all((wanted('') ? ['/api', '/apis'] : ['/apis']).map(readRoot))).flat();
  const resources = new Map<string, ApiResource>();
  for (const resource of results.filter((result) => Array.isArray(result)).flat()) {
    const key = `${resource.plural}.${resource.group}`;
    const listable = resource.verbs.includes('list') && !resource.plural.includes('/');
    if (listable && !resources.has(key)) resources.set(key, resource);
  }
  return {
    resources: [...resources.values()],
    failed: results.filter((result): result is FailedGroup => !Array.isArray(result)),
  };
}
