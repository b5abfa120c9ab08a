import { record, records } from '../../formats/json';
import type { KubeObject } from '../cluster';
import { FLUX_KINDS } from '../controllers/flux-api';

export interface Resource {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  /** Whether `status` is a subresource, and changes to the rest count as generations. */
  hasStatus: boolean;
  custom: boolean;
}

const pluralOf = (kind: string): string => kind.toLowerCase().replace(/y$/, 'ie').replace(/s$/, 'se').concat('s');

const builtIn = (apiVersion: string, namespaced: boolean, hasStatus: boolean, kinds: string[]): Resource[] =>
  kinds.map((kind) => ({ apiVersion, kind, plural: pluralOf(kind), namespaced, hasStatus, custom: false }));

export const BUILT_IN: Resource[] = [
  ...builtIn('v1', true, false, ['ConfigMap', 'Event', 'Secret', 'ServiceAccount']),
  ...builtIn('v1', true, true, ['PersistentVolumeClaim', 'Pod', 'Service']),
  ...builtIn('v1', false, true, ['Namespace', 'Node', 'PersistentVolume']),
  ...builtIn('autoscaling/v2', true, true, ['HorizontalPodAutoscaler']),
  ...builtIn('apps/v1', true, true, ['DaemonSet', 'Deployment', 'ReplicaSet', 'StatefulSet']),
  ...builtIn('batch/v1', true, true, ['CronJob', 'Job']),
  ...builtIn('networking.k8s.io/v1', true, true, ['Ingress']),
  ...builtIn('rbac.authorization.k8s.io/v1', true, false, ['Role', 'RoleBinding']),
  ...builtIn('rbac.authorization.k8s.io/v1', false, false, ['ClusterRole', 'ClusterRoleBinding']),
  ...builtIn('apiextensions.k8s.io/v1', false, true, ['CustomResourceDefinition']),
  ...builtIn('apiregistration.k8s.io/v1', false, true, ['APIService']),
];

/** A CRD that accepts any fields. */
function definitionOf(apiVersion: string, kind: string): KubeObject {
  const [group, version] = apiVersion.split('/');
  const plural = pluralOf(kind);
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, labels: { 'app.kubernetes.io/part-of': 'flux' } },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema, subresources: { status: {} } }],
    },
  };
}

export const FLUX_DEFINITIONS = Object.entries(FLUX_KINDS).map(([kind, { apiVersion }]) =>
  definitionOf(apiVersion, kind),
);

/** What a CRD serves: its first version alone. */
export function resourceDefinedBy(definition: KubeObject): Resource {
  const spec = record(definition.spec);
  const names = record(spec.names);
  const version = record(records(spec.versions)[0]);
  return {
    apiVersion: `${spec.group}/${version.name}`,
    kind: String(names.kind),
    plural: String(names.plural),
    namespaced: spec.scope === 'Namespaced',
    hasStatus: 'status' in record(version.subresources),
    custom: true,
  };
}
