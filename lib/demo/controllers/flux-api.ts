/** The parts of Flux's API that the stand-in reads and writes. */
import type { JsonObject } from '../../formats/json';
import type { KubeObject, Metadata, ObjectRef } from '../cluster';

const SOURCE = { apiVersion: 'source.toolkit.fluxcd.io/v1', controller: 'source-controller' } as const;

export const FLUX_KINDS = {
  GitRepository: SOURCE,
  OCIRepository: SOURCE,
  Bucket: SOURCE,
  HelmRepository: SOURCE,
  HelmChart: SOURCE,
  Kustomization: { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', controller: 'kustomize-controller' },
  HelmRelease: { apiVersion: 'helm.toolkit.fluxcd.io/v2', controller: 'helm-controller' },
} as const;

export type FluxKind = keyof typeof FLUX_KINDS;
export type ControllerName = (typeof FLUX_KINDS)[FluxKind]['controller'];

export const FINALIZER = 'finalizers.fluxcd.io';
export const REQUESTED_AT = 'reconcile.fluxcd.io/requestedAt';
export const FORCE_AT = 'reconcile.fluxcd.io/forceAt';
export const RESET_AT = 'reconcile.fluxcd.io/resetAt';
export const ORIGIN_REVISION = 'org.opencontainers.image.revision';

export const isFluxKind = (kind: string): kind is FluxKind => Object.hasOwn(FLUX_KINDS, kind);

export const isFluxObject = (object: KubeObject): object is FluxObject =>
  isFluxKind(object.kind) && object.apiVersion === FLUX_KINDS[object.kind].apiVersion;

export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
  lastTransitionTime: string;
  observedGeneration?: number;
}

export interface Artifact {
  path: string;
  url: string;
  revision: string;
  digest: string;
  lastUpdateTime: string;
  size: number;
  metadata?: Record<string, string>;
}

export interface Reference {
  kind: string;
  name: string;
  namespace?: string;
}

export interface SourceRevisionRef {
  branch?: string;
  tag?: string;
  semver?: string;
  name?: string;
  commit?: string;
  digest?: string;
}

interface Remediation {
  retries?: number;
  remediateLastFailure?: boolean;
  strategy?: 'rollback' | 'uninstall';
}

export interface FluxSpec {
  interval?: string;
  retryInterval?: string;
  timeout?: string;
  suspend?: boolean;
  url?: string;
  type?: string;
  ref?: SourceRevisionRef;
  sourceRef?: Reference;
  dependsOn?: { name: string; namespace?: string }[];
  path?: string;
  prune?: boolean;
  wait?: boolean;
  deletionPolicy?: 'MirrorPrune' | 'Delete' | 'Orphan' | 'WaitForTermination';
  healthChecks?: (Reference & { apiVersion?: string })[];
  targetNamespace?: string;
  storageNamespace?: string;
  serviceAccountName?: string;
  kubeConfig?: JsonObject;
  /** A name on a HelmChart, a template on a HelmRelease. */
  chart?: string | { spec: FluxSpec };
  chartRef?: Reference;
  version?: string;
  reconcileStrategy?: string;
  releaseName?: string;
  maxHistory?: number;
  values?: JsonObject;
  install?: { createNamespace?: boolean; remediation?: Remediation };
  upgrade?: { remediation?: Remediation };
  uninstall?: { disableHooks?: boolean };
}

export interface InventoryEntry {
  id: string;
  v: string;
}

export interface BuildSnapshot {
  digest: string;
  firstReconciled: string;
  lastReconciled: string;
  lastReconciledDuration: string;
  lastReconciledStatus: string;
  totalReconciliations: number;
  metadata: Record<string, string>;
}

export interface ReleaseSnapshot {
  name: string;
  namespace: string;
  version: number;
  status: string;
  action: string;
  chartName: string;
  chartVersion: string;
  appVersion: string;
  digest: string;
  configDigest: string;
  ociDigest?: string;
  firstDeployed: string;
  lastDeployed: string;
}

export interface FluxStatus<Snapshot = BuildSnapshot | ReleaseSnapshot> {
  observedGeneration?: number;
  conditions?: Condition[];
  lastHandledReconcileAt?: string;
  lastHandledForceAt?: string;
  lastHandledResetAt?: string;
  artifact?: Artifact;
  observedChartName?: string;
  observedSourceArtifactRevision?: string;
  lastAppliedRevision?: string;
  lastAppliedOriginRevision?: string;
  lastAttemptedRevision?: string;
  lastAttemptedRevisionDigest?: string;
  lastAttemptedGeneration?: number;
  lastAttemptedConfigDigest?: string;
  lastAttemptedReleaseAction?: 'install' | 'upgrade';
  inventory?: { entries: InventoryEntry[] };
  history?: Snapshot[];
  helmChart?: string;
  storageNamespace?: string;
  failures?: number;
  installFailures?: number;
  upgradeFailures?: number;
}

export interface FluxObject extends KubeObject {
  kind: FluxKind;
  metadata: Metadata & { namespace: string };
  spec: FluxSpec;
  status?: FluxStatus;
}

export const conditionOf = (object: { status?: FluxStatus } | undefined, type: string): Condition | undefined =>
  object?.status?.conditions?.find((condition) => condition.type === type);

export const fluxRef = (kind: FluxKind, namespace: string, name: string): ObjectRef => ({
  apiVersion: FLUX_KINDS[kind].apiVersion,
  kind,
  namespace,
  name,
});

/** Where an object takes its artifact from. A release with a chart template takes it from the HelmChart made for it. */
export function sourceOf({ metadata, spec }: FluxObject): Required<Reference> | null {
  if (typeof spec?.chart === 'object') {
    const namespace = spec.chart.spec.sourceRef?.namespace ?? metadata.namespace;
    return { kind: 'HelmChart', namespace, name: `${metadata.namespace}-${metadata.name}` };
  }
  const ref = spec?.chartRef ?? spec?.sourceRef;
  return ref ? { kind: ref.kind, namespace: ref.namespace ?? metadata.namespace, name: ref.name } : null;
}
