import pLimit from 'p-limit';
import { parseDocument } from 'yaml';
import type { Clusters } from '../fleet/collector/clusters';
import { inventoryId } from '../flux/inventory-id';
import type { FluxObject } from '../flux/object';
import { refKey } from '../flux/ref';
import { type JsonObject, record, text } from '../formats/json';
import { type May, orNote, Reader } from './cluster-reader';
import { storedRelease } from './helm-storage';

const POLICY = 'helm.sh/resource-policy';
/** Each may be large. */
const READS_AT_ONCE = 2;

function headOf(source: string): JsonObject {
  try {
    return record(parseDocument(source, { uniqueKeys: false, logLevel: 'silent' }).toJS());
  } catch {
    return {};
  }
}

/** The inventory ids of what an uninstall leaves. Helm looks for the mark in the stored manifest, and nowhere else. */
export function keptIn(release: JsonObject): Set<string> {
  const marked = (text(release.manifest) ?? '').split(/^---[ \t]*$/m).filter((source) => source.includes(POLICY));
  return new Set(
    marked.map(headOf).flatMap((head) => {
      const { name, namespace, annotations } = record(head.metadata);
      if (text(record(annotations)[POLICY])?.trim().toLowerCase() !== 'keep') return [];
      const group = text(head.apiVersion)?.split('/').at(-2) ?? '';
      const item = { group, kind: text(head.kind) ?? '', name: text(name) ?? '' };
      // The manifest does not tell whether the kind has namespaces.
      return [text(namespace) ?? text(release.namespace) ?? '', ''].map((each) =>
        inventoryId({ ...item, namespace: each }),
      );
    }),
  );
}

/** `keptIn` by the key of each release whose record can be read. A cluster's reads share one deadline. */
export async function keptByHelm(
  clusters: Clusters,
  may: May,
  releases: FluxObject[],
): Promise<Map<string, Set<string>>> {
  const readers = new Map(releases.map(({ cluster }) => [cluster, new Reader(clusters, cluster, may)]));
  const kept = new Map<string, Set<string>>();
  await pLimit(READS_AT_ONCE).map(releases, async (object) => {
    const version = object.release?.history[0]?.version;
    const reader = readers.get(object.cluster) as Reader;
    const stored = version && (await orNote(new Set(), storedRelease(reader, object, version)));
    if (stored) kept.set(refKey(object), keptIn(stored));
  });
  return kept;
}
