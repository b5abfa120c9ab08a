import { CHECK_TITLES } from '../../analysis/status/checks/registry';
import type { Entry } from '../../analysis/view/entry';
import { conditionOf } from '../../flux/object';
import { fingerprint } from '../subject';
import { normaliseMessage } from './normalise-message';

/** Differs when status, cause or revision does: a new row. */
export function changeFingerprint({ resource, object }: Entry): number {
  const { status, revision, reason } = resource;
  switch (status) {
    case 'ready':
      // New values make a new release of the same chart version.
      return fingerprint(status, revision, object.release?.history[0]?.version);
    case 'failed':
      return fingerprint(status, revision, reason, normaliseMessage(resource.message));
    case 'blocked':
      return fingerprint(status, revision, reason, resource.blockedBy);
    case 'unknown':
      return fingerprint(status, revision, reason);
    default:
      return fingerprint(status, revision);
  }
}

/** Differs when a past view would: a row that only time travel reads. Only the checks' sentences hold no ages. */
export function detailFingerprint({ resource, object, fault }: Entry): number {
  const { lag } = resource;
  return fingerprint(
    [object.generation, object.attemptedRevision, object.owner, object.finalizers, object.suspension],
    [
      resource.status === 'reconciling' ? null : resource.reason,
      fault,
      resource.blockedBy,
      resource.diagnosis?.cause,
      resource.warnings.map(({ code, summary }) => (CHECK_TITLES.has(code) ? summary : code)),
    ],
    lag && [lag.behind, lag.overdue, lag.wanted, lag.stage, lag.reason, lag.commits, lag.relevantCommits],
  );
}

/** Differs when the controller is at work on something new, as opposed to an idle run. */
export const attemptFingerprint = ({ object }: Entry): number =>
  fingerprint(object.generation, object.revision, object.attemptedRevision);

/** Differs after any run, even one whose progress was not seen. */
export function runFingerprint({ object }: Entry): number {
  const ready = conditionOf(object, 'Ready');
  const lastRun = object.kustomization?.history[0]?.lastReconciled;
  return fingerprint(ready?.lastTransitionTime, ready?.message, object.lastHandledReconcileAt, lastRun);
}
