import type { Ref } from '../api/ref';
import { type JsonObject, text } from '../formats/json';

/** Label prefixes by which Flux marks what it applied, the most direct owner first. */
export const OWNER_LABELS = [
  { prefix: 'helm.toolkit.fluxcd.io', kind: 'HelmRelease' },
  { prefix: 'kustomize.toolkit.fluxcd.io', kind: 'Kustomization' },
  { prefix: 'resourceset.fluxcd.controlplane.io', kind: 'ResourceSet' },
  { prefix: 'fluxcd.controlplane.io', kind: 'FluxInstance' },
].map(({ prefix, kind }) => ({ kind, name: `${prefix}/name`, namespace: `${prefix}/namespace` }));

export function ownerOf(cluster: string, labels: JsonObject): Ref | null {
  for (const label of OWNER_LABELS) {
    const name = text(labels[label.name]);
    const namespace = name && text(labels[label.namespace]);
    if (name && namespace) return { cluster, kind: label.kind, namespace, name };
  }
  return null;
}
