import type { Status } from '../../api/resource';
import { conditionOf, type FluxObject, isObserved } from '../../flux/object';

/** When a status began, for a change that Headway did not witness. Null where the object does not tell. */
export function estimateSince(object: FluxObject, status: Status): string | null {
  const transition = conditionOf(object, 'Ready')?.lastTransitionTime ?? null;
  if (status === 'terminating') return object.deletedAt;
  if (status === 'suspended') return object.suspension?.at ?? null;
  if (status === 'failed' || status === 'blocked') return failingSince(object);
  if (object.static) return object.createdAt;
  return isObserved(object) ? transition : (object.editedAt ?? (transition ? null : object.createdAt));
}

/** Ready's lastTransitionTime moves with every retry, so the earliest sign of the present failure is taken. */
function failingSince(object: FluxObject): string | null {
  const signs = object.conditions
    .filter(({ type, status }) =>
      GOOD_WHEN_TRUE.has(type) ? status === 'False' : BAD_WHEN_TRUE.has(type) && status === 'True',
    )
    .map(({ lastTransitionTime }) => lastTransitionTime);

  const neverSucceeded = object.revision === null && (object.observedGeneration ?? 0) < 0;
  if (neverSucceeded) signs.push(object.createdAt);
  signs.push(...kustomizationSigns(object));
  const snapshots = object.release?.history ?? [];
  const good = snapshots.findIndex(({ status }) => status !== 'failed');
  signs.push(...snapshots.slice(0, good < 0 ? undefined : good).map(({ lastDeployed }) => lastDeployed));

  const times = signs.flatMap((sign) => (sign ? Date.parse(sign) : []));
  return times.length > 0 ? new Date(Math.min(...times)).toISOString() : null;
}

const GOOD_WHEN_TRUE = new Set(['Ready', 'Healthy', 'Released']);
const BAD_WHEN_TRUE = new Set([
  'Stalled',
  'FetchFailed',
  'BuildFailed',
  'StorageOperationFailed',
  'IncludeUnavailable',
]);

function kustomizationSigns({ kustomization, intervalSeconds }: FluxObject): (string | null)[] {
  const history = kustomization?.history ?? [];
  const good = history.findIndex(({ status }) => status === 'ReconciliationSucceeded');
  const lastSuccess = history[good]?.lastReconciled;
  const failures = history.slice(0, good < 0 ? undefined : good).map(({ firstReconciled }) => firstReconciled);
  if (!lastSuccess) return failures;
  // An entry is reused when the same manifests fail again, so its first time may lie before the last success.
  const since = failures.filter((first) => first && Date.parse(first) >= Date.parse(lastSuccess));
  if (since.length > 0 || !intervalSeconds) return since;
  // Build and dependency failures leave no entry, but the run after the last success was due an interval later.
  return [new Date(Date.parse(lastSuccess) + intervalSeconds * 1000).toISOString()];
}

/** The revision with which the present failure began, as far as the object tells. */
export function estimateFailingRevision(object: FluxObject, source: FluxObject | undefined): string | null {
  const attempted = object.attemptedRevision === object.revision ? null : object.attemptedRevision;
  if (object.kustomization) {
    const { history } = object.kustomization;
    const good = history.findIndex(({ status }) => status === 'ReconciliationSucceeded');
    const firstFailure = history.slice(0, good < 0 ? undefined : good).at(-1);
    return firstFailure?.revision ?? attempted ?? source?.revision ?? null;
  }
  return object.attemptedRevision ?? object.revision;
}
