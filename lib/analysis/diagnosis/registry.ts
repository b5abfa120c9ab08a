// Written from the files in rules/ by `npx vitest run lib/analysis/diagnosis --update`.
import type { Rule } from './rule';
import { rule as admissionDenied } from './rules/admission-denied';
import { rule as artifactUnreachable } from './rules/artifact-unreachable';
import { rule as buildFailed } from './rules/build-failed';
import { rule as chartNotFound } from './rules/chart-not-found';
import { rule as crdMissing } from './rules/crd-missing';
import { rule as crossNamespaceDenied } from './rules/cross-namespace-denied';
import { rule as decryptionFailed } from './rules/decryption-failed';
import { rule as dependencyCycle } from './rules/dependency-cycle';
import { rule as dependencyMissing } from './rules/dependency-missing';
import { rule as dependencyNotReady } from './rules/dependency-not-ready';
import { rule as dependencySuspended } from './rules/dependency-suspended';
import { rule as healthCheckFailed } from './rules/health-check-failed';
import { rule as helmHookFailed } from './rules/helm-hook-failed';
import { rule as helmNoRollbackTarget } from './rules/helm-no-rollback-target';
import { rule as helmOperationInProgress } from './rules/helm-operation-in-progress';
import { rule as helmOwnershipConflict } from './rules/helm-ownership-conflict';
import { rule as helmRenderFailed } from './rules/helm-render-failed';
import { rule as helmRetriesExhausted } from './rules/helm-retries-exhausted';
import { rule as helmTimeout } from './rules/helm-timeout';
import { rule as helmValuesMissing } from './rules/helm-values-missing';
import { rule as immutableField } from './rules/immutable-field';
import { rule as invalidManifest } from './rules/invalid-manifest';
import { rule as namespaceMissing } from './rules/namespace-missing';
import { rule as pathNotFound } from './rules/path-not-found';
import { rule as rateLimited } from './rules/rate-limited';
import { rule as rbacDenied } from './rules/rbac-denied';
import { rule as remoteClusterUnreachable } from './rules/remote-cluster-unreachable';
import { rule as sourceAuthFailed } from './rules/source-auth-failed';
import { rule as sourceMissing } from './rules/source-missing';
import { rule as sourceNotReady } from './rules/source-not-ready';
import { rule as sourceRefMissing } from './rules/source-ref-missing';
import { rule as sourceUnreachable } from './rules/source-unreachable';
import { rule as sourceVerificationFailed } from './rules/source-verification-failed';
import { rule as substitutionFailed } from './rules/substitution-failed';
import { rule as substitutionSourceMissing } from './rules/substitution-source-missing';
import { rule as webhookDryRunUnsupported } from './rules/webhook-dry-run-unsupported';
import { rule as webhookUnavailable } from './rules/webhook-unavailable';

export const RULES: Rule[] = [
  admissionDenied,
  artifactUnreachable,
  buildFailed,
  chartNotFound,
  crdMissing,
  crossNamespaceDenied,
  decryptionFailed,
  dependencyCycle,
  dependencyMissing,
  dependencyNotReady,
  dependencySuspended,
  healthCheckFailed,
  helmHookFailed,
  helmNoRollbackTarget,
  helmOperationInProgress,
  helmOwnershipConflict,
  helmRenderFailed,
  helmRetriesExhausted,
  helmTimeout,
  helmValuesMissing,
  immutableField,
  invalidManifest,
  namespaceMissing,
  pathNotFound,
  rateLimited,
  rbacDenied,
  remoteClusterUnreachable,
  sourceAuthFailed,
  sourceMissing,
  sourceNotReady,
  sourceRefMissing,
  sourceUnreachable,
  sourceVerificationFailed,
  substitutionFailed,
  substitutionSourceMissing,
  webhookDryRunUnsupported,
  webhookUnavailable,
];
