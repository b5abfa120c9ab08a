import type { Ref } from '../api/ref';
import { type JsonObject, text } from '../formats/json';
import { FLUX_KINDS } from './kinds';

/** Label prefixes by which Flux marks what it applied, the most direct owner first. */
export const OWNER_LABELS = FLUX_KINDS.flatMap(({ kind, ownerLabel }) =>
  ownerLabel ? { kind, prefix: ownerLabel[0], rank: ownerLabel[1] } : [],
)
  .sort((a, b) => a.rank - b.rank)
  .map(({ prefix, kind }) => ({ kind, name: `${prefix}/name`, namespace: `${prefix}/namespace` }));

export function ownerOf(cluster: string, labels: JsonObject): Ref | null {
  for (const label of OWNER_LABELS) {
    const name = text(labels[label.name]);
    const namespace = name && text(labels[label.namespace]);
    if (name && namespace) return { cluster, kind: label.kind, namespace, name };
  }
  return null;
}
