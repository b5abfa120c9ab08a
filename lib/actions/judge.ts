import type { Entry } from '../analysis/view';
import { type FluxObject, retriesExhausted } from '../flux/object';
import { labelRevision, parseRevision, sameRevision } from '../flux/revision';
import { ownState } from '../flux/state';
import { failed, type Judgement, succeeded } from './step';

/** Whether the controller has answered this request, or a later one that took its place. */
export function isHandled(now: FluxObject, patched: FluxObject, before: FluxObject): boolean {
  const handled = now.lastHandledReconcileAt;
  if (handled === patched.requestedAt) return true;
  const replaced = now.requestedAt !== patched.requestedAt && now.requestedAt !== before.requestedAt;
  return replaced && handled === now.requestedAt && handled !== patched.lastHandledReconcileAt;
}

/** What came of a run that the controller has begun. It reads the object's own conditions: an older failure is no answer. */
export function judge({ object, resource }: Entry): Judgement {
  const { phase, message } = ownState(object);
  switch (phase) {
    case 'terminating':
      return failed('It is being deleted.');
    case 'suspended':
      return failed('It has been suspended, so Flux does nothing with it.');
    case 'failed': {
      const hint = retriesExhausted(object) ? '\nIts retries are exhausted: fix the cause, then reset.' : '';
      return failed(`${message ?? 'It is not ready.'}${hint}`);
    }
    case 'awaits-dependency':
    case 'awaits-source': {
      const stuck = resource.status === 'blocked' || (resource.status === 'failed' && resource.message === message);
      return stuck ? failed(`Blocked: ${message}`) : { waiting: message ?? 'Waiting for what it depends on.' };
    }
    case 'ready':
      return succeeded(describeSuccess(object), object.revision);
    default:
      return { waiting: message ?? 'Flux is working on it.' };
  }
}

export function describeSuccess({ source, release, revision }: FluxObject): string {
  if (!revision) return 'Ready.';
  return `${source ? 'Fetched' : release ? 'Deployed' : 'Applied'} ${labelRevision(revision)}.`;
}

/** Whether an applier runs what its source holds. Where the two cannot be compared, nothing speaks against it. */
export function runsArtifactOf(applier: FluxObject, source: FluxObject | undefined): boolean {
  if (!source?.revision) return true;
  if (applier.kustomization) return sameRevision(applier.revision, source.revision);
  if (!applier.release) return true;
  if (source.kind === 'HelmChart') return applier.revision === source.revision;
  const digest = applier.release.history.find(({ status }) => status === 'deployed')?.ociDigest;
  return (
    source.kind !== 'OCIRepository' || !digest || parseRevision(digest).hash === parseRevision(source.revision).hash
  );
}
