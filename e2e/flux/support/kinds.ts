import type { ObjectType } from '../../../lib/demo/cluster';

const group = (apiVersion: string, kinds: string): ObjectType[] =>
  kinds.split(' ').map((kind) => ({ apiVersion, kind }));

export const FLUX_TYPES = [
  ...group('kustomize.toolkit.fluxcd.io/v1', 'Kustomization'),
  ...group('helm.toolkit.fluxcd.io/v2', 'HelmRelease'),
  ...group(
    'source.toolkit.fluxcd.io/v1',
    'GitRepository OCIRepository Bucket HelmRepository HelmChart ExternalArtifact',
  ),
  ...group('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator'),
  ...group('image.toolkit.fluxcd.io/v1', 'ImageRepository ImagePolicy ImageUpdateAutomation'),
  ...group('notification.toolkit.fluxcd.io/v1', 'Receiver'),
  ...group('notification.toolkit.fluxcd.io/v1beta3', 'Alert Provider'),
];

/** What the cases have Flux apply. */
export const APPLIED_TYPES = [
  ...group('apps/v1', 'Deployment StatefulSet DaemonSet'),
  ...group('batch/v1', 'Job'),
  ...group('v1', 'Service ConfigMap Secret ServiceAccount PersistentVolumeClaim'),
];

export const RECORDED_TYPES = [
  ...FLUX_TYPES,
  ...APPLIED_TYPES,
  ...group('apps/v1', 'ReplicaSet'),
  ...group('autoscaling/v2', 'HorizontalPodAutoscaler'),
  ...group('v1', 'Namespace Pod Event'),
];

const OTHER_TYPES = [...group('rbac.authorization.k8s.io/v1', 'Role RoleBinding'), ...group('v1', 'ResourceQuota')];

export const isFluxType = ({ kind }: { kind: string }): boolean => FLUX_TYPES.some((type) => type.kind === kind);

export function typeOf(kind: string): ObjectType {
  const type = [...RECORDED_TYPES, ...OTHER_TYPES].find((each) => each.kind === kind);
  if (!type) throw new Error(`The suite does not know the kind ${kind}.`);
  return type;
}
