import { messageOf } from '../../errors/user-error';
import { type KubeObject, type ObjectRef, refOf, sha256 } from '../cluster';
import type { Failure } from '../world/world';
import {
  accountIsGone,
  applyAll,
  describe,
  inNamespace,
  inventoryOf,
  labelled,
  lookUp,
  ownerLabels,
  prune,
  refsOf,
  staleRefs,
} from './apply';
import type { Context, Requeue } from './context';
import { unmetDependency } from './dependencies';
import { type Artifact, type BuildSnapshot, type FluxObject, ORIGIN_REVISION, sourceOf } from './flux-api';
import { awaitHealth } from './health';
import { durationMs, goDuration, Pass } from './pass';

type KustomizationPass = Pass<BuildSnapshot>;

const SUCCEEDED = 'ReconciliationSucceeded';
const STALLING = new Set(['AccessDenied', 'InvalidCELExpression', 'FeatureGateDisabled']);
const HEALTH_REASONS = new Set(['HealthCheckFailed', 'HealthCheckCanceled']);

const timeoutOf = ({ spec }: KustomizationPass): number =>
  Math.max(30_000, durationMs(spec.timeout) ?? (durationMs(spec.interval) ?? 0) - 30_000);

/** Entries are keyed by digest and outcome: a repeat moves to the front and takes the newer revision. */
function remember(pass: KustomizationPass, digest: string, outcome: string, artifact: Artifact, tookMs: number): void {
  const history = pass.status.history ?? [];
  const same = history.find((each) => each.digest === digest && each.lastReconciledStatus === outcome);
  const originRevision = artifact.metadata?.[ORIGIN_REVISION];
  const entry: BuildSnapshot = {
    digest,
    firstReconciled: same?.firstReconciled ?? pass.time,
    lastReconciled: pass.time,
    lastReconciledDuration: goDuration(tookMs),
    lastReconciledStatus: outcome,
    totalReconciliations: (same?.totalReconciliations ?? 0) + 1,
    metadata: { revision: artifact.revision, ...(originRevision && { originRevision }) },
  };
  pass.status.history = [entry, ...history.filter((each) => each !== same)].slice(0, 5);
}

async function checkHealth(
  pass: KustomizationPass,
  objects: KubeObject[],
  scripted: Failure | null,
): Promise<Failure | null> {
  const { spec, identity, context } = pass;
  const named = (spec.healthChecks ?? []).map((ref) => ({
    apiVersion: 'apps/v1',
    namespace: identity.namespace,
    ...ref,
  }));
  if (!spec.wait && named.length === 0 && !scripted) {
    pass.drop('Healthy');
    return null;
  }
  const isSelf = (ref: ObjectRef): boolean => describe(ref) === describe(refOf(pass.object));
  const refs = spec.kubeConfig ? [] : (spec.wait ? objects.map(refOf) : named).filter((ref) => !isSelf(ref));
  const timeout = timeoutOf(pass);
  const running = `Running health checks for revision ${pass.status.lastAttemptedRevision} with a timeout of ${goDuration(timeout)}`;
  pass.set('Reconciling', 'True', 'Progressing', running);
  pass.set('Healthy', 'Unknown', 'Progressing', running);
  await pass.save();
  const started = performance.now();
  const cause = scripted ? null : await awaitHealth(context, refs, timeout);
  const took = goDuration(cause?.startsWith('timeout') ? timeout : performance.now() - started);
  const failure = cause
    ? { reason: 'HealthCheckFailed', message: `health check failed after ${took}: ${cause}` }
    : scripted;
  if (failure) pass.set('Healthy', 'False', failure.reason, failure.message);
  else pass.set('Healthy', 'True', 'Succeeded', `Health check passed in ${took}`);
  if (!failure) await pass.save();
  return failure;
}

async function applyBuild(
  pass: KustomizationPass,
  objects: KubeObject[],
  scripted: Failure | null,
): Promise<Failure | null> {
  const { context, status, spec, object } = pass;
  const revision = status.lastAttemptedRevision;
  if (scripted && scripted.reason !== 'PruneFailed' && !HEALTH_REASONS.has(scripted.reason)) return scripted;
  // With a kubeConfig the objects go to another cluster, which is not simulated.
  const local = !spec.kubeConfig;
  try {
    const changes = local ? await applyAll(context, objects, pass.controller) : [];
    if (changes.length > 0) await pass.event('Normal', 'Progressing', changes.join('\n'), revision);
  } catch (error) {
    return { reason: 'ReconciliationFailed', message: messageOf(error) };
  }
  const entries = inventoryOf(objects);
  const stale = staleRefs(status.inventory?.entries ?? [], entries);
  status.inventory = { entries };
  if (scripted?.reason === 'PruneFailed') return scripted;
  try {
    const deleted = spec.prune && local ? await prune(context, stale, object) : [];
    const lines = deleted.map((ref) => `${describe(ref)} deleted`);
    if (lines.length > 0) await pass.event('Normal', 'Progressing', lines.join('\n'), revision);
  } catch (error) {
    return { reason: 'PruneFailed', message: messageOf(error) };
  }
  return checkHealth(pass, objects, scripted);
}

async function run(
  pass: KustomizationPass,
  source: FluxObject,
  artifact: Artifact,
  scripted: Failure | null,
): Promise<Failure | null> {
  const { context, status, spec } = pass;
  const { revision } = artifact;
  const started = performance.now();
  const step = (doing: string): void =>
    pass.set(
      'Reconciling',
      'True',
      'Progressing',
      `${doing} for revision ${revision} with a timeout of ${goDuration(timeoutOf(pass))}`,
    );
  pass.set('Ready', 'Unknown', 'Progressing', 'Reconciliation in progress');
  step('Fetching manifests');
  await pass.work();

  if (scripted?.reason === 'ArtifactFailed') return scripted;
  const built = await context.world.manifestsOf(pass.identity, { url: source.spec.url, revision }, spec.path ?? '');
  if (!built) {
    const path = `/tmp/kustomization-${Number.parseInt(sha256(revision).slice(0, 7), 16)}/${spec.path?.replace(/^\.\//, '')}`;
    return {
      reason: 'ArtifactFailed',
      message: `kustomization path not found: stat ${path}: no such file or directory`,
    };
  }
  status.lastAttemptedRevision = revision;
  step('Building manifests');
  if (scripted?.reason === 'BuildFailed') return scripted;

  step('Detecting drift');
  const objects = built.map((each) => labelled(inNamespace(each, spec.targetNamespace), ownerLabels(pass.object)));
  const failure = await applyBuild(pass, objects, scripted);
  const took = performance.now() - started;
  remember(pass, `sha256:${sha256(JSON.stringify(objects))}`, failure?.reason ?? SUCCEEDED, artifact, took);
  if (failure) return failure;
  status.lastAppliedRevision = revision;
  status.lastAppliedOriginRevision = artifact.metadata?.[ORIGIN_REVISION];
  pass.set('Ready', 'True', SUCCEEDED, `Applied revision: ${revision}`);
  const next = goDuration(durationMs(spec.interval) ?? 0);
  await pass.event(
    'Normal',
    SUCCEEDED,
    `Reconciliation finished in ${goDuration(took)}, next run in ${next}`,
    revision,
  );
  return null;
}

async function reconcile(pass: KustomizationPass): Promise<Requeue> {
  const { context, object } = pass;
  const ref = sourceOf(object);
  const source = ref && context.cached(ref);
  const artifact = source?.status?.artifact;
  const scripted = await context.world.failureOf(pass.identity, {
    url: source?.spec.url,
    revision: artifact?.revision,
  });
  if (scripted && (scripted.stalled ?? STALLING.has(scripted.reason))) {
    await pass.notReady(scripted);
    pass.set('Stalled', 'True', scripted.reason, scripted.message);
    if (scripted.reason === 'InvalidCELExpression') pass.status.observedGeneration = pass.generation;
    return null;
  }
  pass.drop('Stalled');
  if (!source) {
    const message = `${ref?.kind}.source.toolkit.fluxcd.io "${ref?.name}" not found`;
    pass.set('Ready', 'False', 'ArtifactFailed', message);
    return pass.retry();
  }
  if (!artifact) {
    pass.set('Ready', 'False', 'ArtifactFailed', 'Source artifact not found, retrying in 30s');
    return context.timing.dependencyMs;
  }
  const unmet = unmetDependency(context, object, artifact.revision);
  if (unmet) {
    const said = 'Dependencies do not meet ready condition, retrying in 30s';
    await pass.notReady({ reason: 'DependencyNotReady', message: unmet }, 'Normal', said);
    return context.timing.dependencyMs;
  }
  const failure = await run(pass, source, artifact, scripted);
  if (!failure) return pass.interval();
  pass.set('Ready', 'False', failure.reason, failure.message);
  await pass.event('Warning', failure.reason, failure.message, artifact.revision);
  return pass.retry();
}

/** `dependsOn` plays no part in deletion, and a suspended Kustomization leaves everything behind. */
async function finalize(pass: KustomizationPass): Promise<Requeue> {
  const { context, spec, object } = pass;
  const policy = spec.deletionPolicy ?? 'MirrorPrune';
  const wanted = policy === 'MirrorPrune' ? spec.prune : policy !== 'Orphan';
  if (wanted && !spec.suspend && !spec.kubeConfig && !(await accountIsGone(context, object))) {
    try {
      const scripted = await context.world.failureOf(pass.identity);
      if (scripted?.reason === 'PruneFailed') throw new Error(scripted.message);
      const deleted = await prune(context, refsOf(pass.status.inventory?.entries ?? []), object);
      const gone = async (): Promise<boolean> =>
        (await Promise.all(deleted.map((ref) => lookUp(context, ref)))).every((each) => !each);
      if (policy === 'WaitForTermination') await context.waitUntil(gone, timeoutOf(pass));
    } catch {
      await pass.event('Warning', pass.get('Ready')?.reason ?? 'PruneFailed', 'pruning for deleted resource failed');
      return context.timing.dependencyMs * 5;
    }
  }
  await pass.holdFinalizer(false);
  return null;
}

/** kustomize-controller. */
export async function reconcileKustomization(context: Context, object: FluxObject): Promise<Requeue> {
  const pass: KustomizationPass = new Pass(context, object);
  if (object.metadata.deletionTimestamp) return finalize(pass);
  await pass.holdFinalizer(true);
  const requeue = pass.spec.suspend ? null : await reconcile(pass);
  const ready = pass.get('Ready')?.status;
  const reconciling = pass.get('Reconciling');
  if (ready === 'True') {
    pass.drop('Reconciling');
    pass.status.observedGeneration = pass.generation;
  } else if (ready === 'False' && reconciling) {
    pass.set('Reconciling', 'True', 'ProgressingWithRetry', reconciling.message);
  }
  pass.echoRequest();
  await pass.save();
  return requeue;
}
