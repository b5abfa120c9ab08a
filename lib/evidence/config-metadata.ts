import type { Ref } from '../api/ref';
import type { Clusters } from '../fleet/collector/clusters';
import type { JsonObject } from '../formats/json';
import { resourcePath } from '../kube/paths';

/** A ConfigMap's or a Secret's metadata, without its data. */
export async function readConfigMetadata(
  clusters: Clusters,
  { cluster, kind, namespace, name }: Ref,
): Promise<JsonObject> {
  const plural = kind === 'Secret' ? 'secrets' : 'configmaps';
  const path = resourcePath({ group: '', version: 'v1', plural }, { namespace, name });
  return (await clusters.client(cluster)?.get(path, { metadataOnly: true })) ?? {};
}
