/** Short ways to write manifests. An id is `namespace/name`, or a name alone for one in flux-system. */
import type { JsonObject } from '../../formats/json';
import type { KubeObject } from '../cluster';
import { FLUX_KINDS, type FluxKind } from '../controllers/flux-api';

export const INFRA_URL = 'ssh://git@git.example.com/platform/infra';

export function splitId(id: string): { namespace: string; name: string } {
  const [first = '', second] = id.split('/');
  return second === undefined ? { namespace: 'flux-system', name: first } : { namespace: first, name: second };
}

export const manifest = (apiVersion: string, kind: string, id: string, fields: JsonObject = {}): KubeObject => ({
  apiVersion,
  kind,
  metadata: splitId(id),
  ...fields,
});

const flux = (kind: FluxKind, id: string, spec: JsonObject): KubeObject =>
  manifest(FLUX_KINDS[kind].apiVersion, kind, id, { spec });

export const dependsOn = (...ids: string[]): JsonObject => ({
  dependsOn: ids.map((id) => (id.includes('/') ? splitId(id) : { name: id })),
});

export const gitRepository = (id: string, spec: JsonObject = {}): KubeObject =>
  flux('GitRepository', id, { interval: '1h', url: INFRA_URL, ref: { name: 'refs/heads/main' }, ...spec });

export const ociRepository = (id: string, spec: JsonObject = {}): KubeObject =>
  flux('OCIRepository', id, { interval: '1h', url: `oci://registry.example.com/charts/${splitId(id).name}`, ...spec });

export const helmRepository = (id: string, spec: JsonObject = {}): KubeObject =>
  flux('HelmRepository', id, { interval: '1h', url: `https://charts.example.com/${splitId(id).name}`, ...spec });

/** Builds `./<name>` of the GitRepository `infra`, unless told otherwise. */
export const kustomization = (id: string, spec: JsonObject = {}): KubeObject =>
  flux('Kustomization', id, {
    interval: '1h',
    path: `./${splitId(id).name}`,
    prune: true,
    sourceRef: {
      kind: 'GitRepository',
      name: 'infra',
      ...(splitId(id).namespace !== 'flux-system' && { namespace: 'flux-system' }),
    },
    ...spec,
  });

/** Installs the chart of its own name from the HelmRepository `flux-system/charts`, unless told otherwise. */
export function helmRelease(
  id: string,
  options: JsonObject & { version?: string; repository?: string } = {},
): KubeObject {
  const { version = '1.0.0', repository = 'charts', ...spec } = options;
  const sourceRef = { kind: 'HelmRepository', ...splitId(repository) };
  const chart = spec.chartRef ? {} : { chart: { spec: { chart: splitId(id).name, version, sourceRef } } };
  return flux('HelmRelease', id, { interval: '1h', ...chart, ...spec });
}

export const namespace = (name: string, labels?: Record<string, string>): KubeObject => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name, ...(labels && { labels }) },
});

export const configMap = (id: string, data: Record<string, string> = {}): KubeObject =>
  manifest('v1', 'ConfigMap', id, { data });

export const service = (id: string, spec: JsonObject = {}): KubeObject =>
  manifest('v1', 'Service', id, {
    spec: {
      selector: { 'app.kubernetes.io/name': splitId(id).name },
      ports: [{ name: 'http', port: 80, targetPort: 8080, protocol: 'TCP' }],
      ...spec,
    },
  });

interface DeploymentOptions {
  replicas?: number;
  labels?: Record<string, string>;
  container?: JsonObject;
}

export function deployment(id: string, image: string, options: DeploymentOptions = {}): KubeObject {
  const { name } = splitId(id);
  const { replicas = 1, labels = { 'app.kubernetes.io/name': name }, container } = options;
  const template = { metadata: { labels }, spec: { containers: [{ name, image, ...container }] } };
  return manifest('apps/v1', 'Deployment', id, { spec: { replicas, selector: { matchLabels: labels }, template } });
}
