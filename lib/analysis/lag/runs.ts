/** What an object's status and `managedFields` tell of its runs. Kubernetes keeps these times to the second. */
import { createHash } from 'node:crypto';
import type { Ref } from '../../api/ref';
import { fluxKind } from '../../flux/kinds';
import { conditionOf, deployedSnapshot, type FluxObject, trueCondition } from '../../flux/object';
import { ownState } from '../../flux/own-state';
import { parseChartVersion, revisionId, sameChartVersion, sameRevision } from '../../flux/revision';
import { MINUTE, msOrNull } from '../../formats/time';
import { storedAtOf } from './fetch-log';
import { earliest } from './revision-order';

export const SECOND = 1000;
export const SUCCEEDED = 'ReconciliationSucceeded';
/** A failure that begins this long after a spec was applied, and after the object's own timeout, is not that spec's. */
const SETTLING_MS = 10 * MINUTE;

export const isReady = (object: FluxObject): boolean => ownState(object).phase === 'ready';

export const readyChangedAt = (object: FluxObject): number | null =>
  msOrNull(conditionOf(object, 'Ready')?.lastTransitionTime);

/** When its last good run began, or a little earlier. For a Kustomization before Flux 2.7, when that ended. */
export function lastRunAt(object: FluxObject): number | null {
  const { kustomization, release } = object;
  const ready = conditionOf(object, 'Ready')?.status === 'True';
  const run = kustomization?.history.find(({ status }) => status === SUCCEEDED);
  const [endedAt, statusAt] = [readyChangedAt(object), msOrNull(object.statusAt)];
  let began: number | null = ready ? endedAt : null;
  if (run?.lastReconciled) began = Date.parse(run.lastReconciled) - (run.seconds ?? 0) * SECOND;
  else if (release) {
    // After a failure, the newest good snapshot may be a rollback.
    const good = release.history.filter(({ status }) => status === 'deployed' || status === 'superseded');
    const deployedAt = msOrNull(good.at(ready ? 0 : -1)?.lastDeployed);
    const ranIdle = isReady(object) && statusAt !== null && statusAt > (endedAt ?? 0) + SECOND;
    began = ranIdle ? statusAt - SECOND : (deployedAt ?? began);
  }
  return began;
}

/** Whether the object has run well with its present spec. `troubleSince` is when it stopped being ready. */
export function hasRunSpec(object: FluxObject, troubleSince: number | null): boolean {
  const { generation, suspended, static: isStatic, timeoutSeconds } = object;
  const ready = conditionOf(object, 'Ready');
  if (isStatic || isReady(object)) return true;
  // Suspending is itself one change of the spec.
  if (suspended) return ready?.status === 'True' && unobservedChanges(object) <= (isSuspendedByOwner(object) ? 0 : 1);
  if ((object.observedGeneration ?? 0) < generation) return false;
  if (ready?.status === 'True') return true;
  // Only a Kustomization's `observedGeneration` stays behind on every failure.
  if (object.kustomization && !trueCondition(object, 'Stalled')) return object.revision !== null;
  const settledBy = (msOrNull(object.appliedAt) ?? Number.POSITIVE_INFINITY) + (timeoutSeconds ?? 0) * SECOND;
  return (troubleSince ?? 0) > settledBy + SETTLING_MS;
}

export const unobservedChanges = (object: FluxObject): number =>
  object.generation - (conditionOf(object, 'Ready')?.observedGeneration ?? object.observedGeneration ?? 0);

export const isSuspendedByOwner = ({ owner, suspension }: FluxObject): boolean =>
  owner !== null && suspension?.by === fluxKind(owner.kind)?.controller;

/** The revision whose manifests its last run applied before the health check failed. */
export function unhealthyRevision(object: FluxObject): string | null {
  const [last] = object.kustomization?.history ?? [];
  if (last) return last.status === 'HealthCheckFailed' ? last.revision : null;
  return conditionOf(object, 'Ready')?.reason === 'HealthCheckFailed' ? object.attemptedRevision : null;
}

/** The revision whose manifests are on the cluster. `lastAppliedRevision` waits for the health checks too. */
export function manifestsRevision(object: FluxObject): string | null {
  const checking = trueCondition(object, 'Reconciling')?.message.startsWith('Running health checks');
  return (checking && object.attemptedRevision) || (unhealthyRevision(object) ?? object.revision);
}

/** Whether a reader has taken in the artifact that `source` now holds. `get` finds a generator's other sources. */
export function hasArtifact(
  reader: FluxObject,
  source: FluxObject,
  get: (ref: Ref) => FluxObject | undefined,
): boolean {
  const { revision } = source;
  const { digest = null, generated = null, includes = false } = source.source ?? {};
  if (reader.kind === 'ExternalArtifact') return generated?.digests.includes(reader.source?.digest ?? '') ?? false;
  if (!revision) return false;
  if (reader.kind === 'ArtifactGenerator') return generatorHasArtifact(reader, source, get);
  if (reader.kind === 'HelmChart') return hasBuilt(reader) && reader.source?.observedSourceRevision === revision;
  if (reader.source) return reader.source.copies.some((copy) => sameRevision(copy.revision, revision));
  if (reader.release) return runsChart(reader, source, revision);
  // An included repository, and a generator's second source, change an artifact and not its revision.
  const copied = includes || (source.kind === 'ExternalArtifact' && !sameRevision(revision, digest));
  return sameRevision(reader.revision, revision) && (!copied || hasRunSince(reader, source));
}

/** Whether a reader's last good run may have begun after the source stored its artifact. */
export const hasRunSince = (reader: FluxObject, source: FluxObject): boolean =>
  (lastRunAt(reader) ?? 0) + SECOND > (storedAtOf(source) ?? 0);

/** A chart notes its source's revision before it builds. */
export const hasBuilt = (chart: FluxObject): boolean =>
  chart.suspended ? conditionOf(chart, 'Ready')?.status === 'True' : isReady(chart);

function runsChart(release: FluxObject, source: FluxObject, revision: string): boolean {
  if (source.kind === 'HelmChart') return sameChartVersion(release.revision, revision);
  const digest = deployedSnapshot(release.release?.history ?? [])?.ociDigest;
  const { hash } = parseChartVersion(release.revision ?? '');
  if (digest || hash) return revisionId(revision).startsWith(revisionId(digest ?? hash ?? ''));
  return hasRunSince(release, source);
}

function generatorHasArtifact(
  generator: FluxObject,
  source: FluxObject,
  get: (ref: Ref) => FluxObject | undefined,
): boolean {
  // As source-watcher's HashObservedSources.
  const parts = (generator.source?.copies ?? []).map(({ alias, ref }) => {
    const { revision, source: fields } = get(ref) ?? {};
    return `${alias}=[digest=${fields?.digest},revision=${revision},url=${fields?.artifactUrl}]`;
  });
  const hash = createHash('sha256').update(parts.sort().join('|')).digest('hex');
  if (generator.source?.generated?.from === `sha256:${hash}`) return true;
  // Another of its sources may be the one that has moved on.
  const succeededAt = conditionOf(generator, 'Ready')?.status === 'True' ? readyChangedAt(generator) : null;
  return (succeededAt ?? 0) > (storedAtOf(source) ?? Number.POSITIVE_INFINITY) + MINUTE;
}

/** The first good deployment of a release at or after a moment. */
export const deployedSince = ({ release }: FluxObject, since: number): number | null =>
  earliest(
    ...(release?.history ?? [])
      .filter(({ status }) => status === 'deployed' || status === 'superseded')
      .map(({ lastDeployed }) => msOrNull(lastDeployed))
      .filter((time) => time !== null && time >= since),
  );
