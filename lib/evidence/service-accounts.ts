import pLimit from 'p-limit';
import type { Ref } from '../api/ref';
import type { Clusters } from '../fleet/collector/clusters';
import { refKey } from '../flux/ref';
import { core, type May, orNote, Reader } from './cluster-reader';

const READS_AT_ONCE = 8;

/** Whether a ServiceAccount exists; null where that cannot be read. */
export async function accountExists(
  reader: Reader,
  { namespace, name }: Pick<Ref, 'namespace' | 'name'>,
): Promise<boolean | null> {
  const found = await orNote(new Set(), reader.named(core('serviceaccounts'), namespace, name, true));
  return found ? found.length > 0 : null;
}

/** The same of several, by their keys. A cluster's reads share one deadline. */
export async function accountsExist(clusters: Clusters, may: May, refs: Ref[]): Promise<Map<string, boolean | null>> {
  const readers = new Map(refs.map(({ cluster }) => [cluster, new Reader(clusters, cluster, may)]));
  const read = async (ref: Ref) => [refKey(ref), await accountExists(readers.get(ref.cluster) as Reader, ref)] as const;
  return new Map(await pLimit(READS_AT_ONCE).map(refs, read));
}
