import { sha256 } from '../cluster';
import type { Failure } from '../world/world';
import { accountIsGone } from './apply';
import type { Context, Requeue } from './context';
import { unmetDependency } from './dependencies';
import { conditionOf, type FluxObject, FORCE_AT, fluxRef, REQUESTED_AT, RESET_AT, sourceOf } from './flux-api';
import {
  lastGoodRelease,
  type ReleasePass,
  release,
  remediateByUninstall,
  rollBack,
  titleOf,
  uninstall,
  type Wanted,
} from './helm-actions';
import { Pass } from './pass';

const ACTION_REASONS = new Set(['InstallFailed', 'UpgradeFailed']);
const STALLING = new Set(['AccessDenied', 'InvalidCELExpression']);

async function deleteChart({ context, status }: ReleasePass): Promise<void> {
  const [namespace, name] = status.helmChart?.split('/') ?? [];
  if (namespace && name) await context.cluster.delete(fluxRef('HelmChart', namespace, name));
  status.helmChart = undefined;
}

async function reconcileChartTemplate(pass: ReleasePass): Promise<void> {
  const { context, spec, status, object } = pass;
  const ref = sourceOf(object);
  const id = ref && typeof spec.chart === 'object' ? `${ref.namespace}/${ref.name}` : undefined;
  if (status.helmChart !== id) await deleteChart(pass);
  if (!ref || typeof spec.chart !== 'object') return;
  const { sourceRef, interval = spec.interval, ...template } = spec.chart.spec;
  const chartSpec = { ...template, interval, sourceRef: { kind: sourceRef?.kind, name: sourceRef?.name } };
  status.helmChart = id;
  const existing = context.cached(ref);
  const current: Record<string, unknown> = { ...existing?.spec };
  const same = ([key, value]: [string, unknown]): boolean => JSON.stringify(current[key]) === JSON.stringify(value);
  if (existing && Object.entries(chartSpec).every(same)) return;
  const { apiVersion, kind, namespace, name } = fluxRef('HelmChart', ref.namespace, ref.name);
  const chart = { apiVersion, kind, metadata: { namespace, name }, spec: chartSpec };
  context.wrote(await context.cluster.apply(chart, { manager: pass.controller }));
  if (!existing)
    await pass.event(
      'Normal',
      'HelmChartCreated',
      `Created HelmChart/${id} with SourceRef '${sourceRef?.kind}/${namespace}/${sourceRef?.name}'`,
    );
}

/** The chart that the release should run, or why its source cannot say. */
function wantedChart({ context, object, spec }: ReleasePass): Wanted | Failure {
  const ref = sourceOf(object);
  const source = ref && context.cached(ref);
  if (!source) {
    const message = `could not get Source object: ${ref?.kind}.source.toolkit.fluxcd.io "${ref?.name}" not found`;
    return { reason: 'ArtifactFailed', message };
  }
  const notReady = (why: string): Failure => ({
    reason: 'SourceNotReady',
    message: `${ref.kind} '${ref.namespace}/${ref.name}' is not ready: ${why}`,
  });
  const ready = conditionOf(source, 'Ready');
  const stalled = conditionOf(source, 'Stalled');
  if (source.status?.observedGeneration !== source.metadata.generation) {
    return notReady(ready?.status === 'False' ? ready.message : 'latest generation of object has not been reconciled');
  }
  if (stalled) return notReady(stalled.message);
  const revision = source.status?.artifact?.revision;
  if (!revision) return notReady('does not have an artifact');
  const configDigest = `sha256:${sha256(JSON.stringify(spec.values ?? {}))}`;
  if (source.kind !== 'OCIRepository') {
    return { chartName: source.status?.observedChartName ?? ref.name, chartVersion: revision, configDigest };
  }
  const digest = revision.slice(-64);
  const version = /^v?\d+\.\d+\.\d+[^@_]*/.exec(revision)?.[0] ?? '0.1.0';
  const chartName = source.spec.url?.split('/').at(-1) ?? ref.name;
  return { chartName, chartVersion: `${version}+${digest.slice(0, 12)}`, configDigest, ociDigest: `sha256:${digest}` };
}

/** Force and reset count only when they equal `requestedAt`, and only once. */
function takeRequest(
  { object, status }: ReleasePass,
  annotation: string,
  field: 'lastHandledForceAt' | 'lastHandledResetAt',
): boolean {
  const { annotations = {} } = object.metadata;
  const value = annotations[annotation];
  if (!value || value === status[field]) return false;
  status[field] = value;
  return value === annotations[REQUESTED_AT];
}

function noteAttempt(pass: ReleasePass, wanted: Wanted): void {
  const { status } = pass;
  const changed =
    status.lastAttemptedGeneration !== pass.generation ||
    status.lastAttemptedRevision !== wanted.chartVersion ||
    status.lastAttemptedConfigDigest !== wanted.configDigest;
  if (takeRequest(pass, RESET_AT, 'lastHandledResetAt') || changed) {
    Object.assign(status, { failures: undefined, installFailures: undefined, upgradeFailures: undefined });
  }
  status.lastAttemptedGeneration = pass.generation;
  status.lastAttemptedRevision = wanted.chartVersion;
  status.lastAttemptedRevisionDigest = wanted.ociDigest;
  status.lastAttemptedConfigDigest = wanted.configDigest;
  status.storageNamespace = pass.spec.storageNamespace ?? pass.identity.namespace;
}

function attempts({ status, spec }: ReleasePass): {
  action: 'install' | 'upgrade';
  failures: number;
  exhausted: boolean;
} {
  const action = status.lastAttemptedReleaseAction ?? 'install';
  const failures = status[`${action}Failures`] ?? 0;
  const retries = spec[action]?.remediation?.retries ?? 0;
  return { action, failures, exhausted: retries >= 0 && failures > retries };
}

async function remediate(pass: ReleasePass): Promise<void> {
  const { action, exhausted } = attempts(pass);
  const { retries = 0, remediateLastFailure, strategy } = pass.spec[action]?.remediation ?? {};
  const failed = pass.status.history?.[0];
  if (!failed || (exhausted && !(remediateLastFailure ?? (action === 'upgrade' && retries > 0)))) return;
  const target = lastGoodRelease(pass);
  if (action === 'install' || strategy === 'uninstall') await remediateByUninstall(pass, failed);
  else if (target) await rollBack(pass, target);
}

/** Ready mirrors Remediated, always as False, or else Released. */
function summarize(pass: ReleasePass): void {
  const remediated = pass.get('Remediated');
  const decisive = remediated ?? pass.get('Released');
  if (!decisive) return;
  pass.set(decisive.type, decisive.status, decisive.reason, decisive.message);
  pass.set('Ready', remediated ? 'False' : decisive.status, decisive.reason, decisive.message);
}

async function converge(pass: ReleasePass, wanted: Wanted, scripted: Failure | null): Promise<Requeue> {
  const forced = takeRequest(pass, FORCE_AT, 'lastHandledForceAt');
  const latest = pass.status.history?.[0];
  const inSync =
    latest?.status === 'deployed' &&
    latest.chartVersion === wanted.chartVersion &&
    latest.configDigest === wanted.configDigest;
  if (forced || (!inSync && !attempts(pass).exhausted)) {
    await release(pass, !latest || latest.status === 'uninstalled' ? 'install' : 'upgrade', wanted, scripted);
    summarize(pass);
    await pass.save();
    if (pass.get('Released')?.status === 'False') await remediate(pass);
  } else if (inSync && pass.get('Released')?.status !== 'True') {
    // A rollback has brought back what is wanted again.
    pass.drop('Remediated');
    pass.set('Released', 'True', 'UpgradeSucceeded', `Helm upgrade succeeded for release ${titleOf(latest)}`);
  }
  summarize(pass);
  pass.status.observedGeneration = pass.generation;
  if (pass.get('Ready')?.status === 'True') {
    pass.drop('Reconciling', 'Stalled');
    return pass.interval();
  }
  const { action, failures, exhausted } = attempts(pass);
  if (exhausted) {
    pass.set('Stalled', 'True', 'RetriesExceeded', `Failed to ${action} after ${failures} attempt(s)`);
    return null;
  }
  pass.set('Reconciling', 'True', 'ProgressingWithRetry', pass.get('Ready')?.message ?? '');
  return pass.context.timing.dependencyMs;
}

async function reconcile(pass: ReleasePass): Promise<Requeue> {
  const { context, object } = pass;
  await reconcileChartTemplate(pass);
  pass.set('Reconciling', 'True', 'Progressing', 'Fulfilling prerequisites');
  await pass.save();
  const unmet = unmetDependency(context, object);
  if (unmet) {
    await pass.notReady({ reason: 'DependencyNotReady', message: unmet }, 'Normal');
    return context.timing.dependencyMs;
  }
  const wanted = wantedChart(pass);
  const chartVersion = 'chartVersion' in wanted ? wanted.chartVersion : undefined;
  const found = await context.world.failureOf(pass.identity, { chartVersion });
  const scripted = found?.reason === 'UninstallFailed' ? null : found;
  if (scripted && (scripted.stalled ?? STALLING.has(scripted.reason))) {
    await pass.notReady(scripted);
    pass.set('Stalled', 'True', scripted.reason, scripted.message);
    pass.status.observedGeneration = pass.generation;
    return null;
  }
  if (!('chartVersion' in wanted)) {
    pass.set('Ready', 'False', wanted.reason, wanted.message);
    return wanted.reason === 'SourceNotReady' ? context.timing.dependencyMs : pass.retry();
  }
  noteAttempt(pass, wanted);
  if (!scripted || ACTION_REASONS.has(scripted.reason)) return converge(pass, wanted, scripted);
  await pass.notReady(scripted);
  return pass.retry();
}

async function finalize(pass: ReleasePass): Promise<Requeue> {
  const { context, spec, object, status } = pass;
  const latest = status.history?.[0];
  if (!spec.suspend && latest && !(await accountIsGone(context, object))) {
    const scripted = await context.world.failureOf(pass.identity);
    if (
      scripted?.reason === 'UninstallFailed' &&
      !(spec.uninstall?.disableHooks && /hook|pre-delete/.test(scripted.message))
    ) {
      const message = scripted.message.startsWith('Helm ')
        ? scripted.message
        : `Helm uninstall failed for release ${titleOf(latest)}: ${scripted.message}`;
      pass.set('Released', 'False', 'UninstallFailed', message);
      await pass.notReady({ reason: 'UninstallFailed', message });
      status.history = [{ ...latest, status: 'uninstalling' }, ...(status.history?.slice(1) ?? [])];
      pass.echoRequest();
      await pass.save();
      return context.timing.dependencyMs * 5;
    }
    await uninstall(pass);
  }
  if (!spec.suspend) await deleteChart(pass);
  await pass.holdFinalizer(false);
  return null;
}

/** helm-controller. */
export async function reconcileHelmRelease(context: Context, object: FluxObject): Promise<Requeue> {
  const pass: ReleasePass = new Pass(context, object);
  if (object.metadata.deletionTimestamp) return finalize(pass);
  await pass.holdFinalizer(true);
  if (pass.spec.suspend) pass.status.observedGeneration = pass.generation;
  const requeue = pass.spec.suspend ? null : await reconcile(pass);
  pass.echoRequest();
  await pass.save();
  return requeue;
}
