import type { Entry } from '../../analysis/view/entry';
import type { Status } from '../../api/resource';
import { localKey } from '../../flux/ref';
import { commitOf, originCommitOf } from '../../flux/revision';
import type { FeedGroup } from './assign-feed-line';

export interface ChangeContext {
  /** How an object that was not known before appeared. */
  first: 'created' | 'discovered' | null;
  previous: Status | null;
  newRevision: boolean;
}

/** The group in the feed of an object's change. Ordinary progress has none: its outcome follows. */
export function feedGroupOf(
  { resource, object }: Entry,
  { first, previous, newRevision }: ChangeContext,
): FeedGroup | null {
  const { status, revision, blockedBy } = resource;
  if (status === 'failed') {
    const attempted = object.attemptedRevision === revision ? null : commitOf(object.attemptedRevision);
    return { category: status, about: `${resource.diagnosis?.cause} ${attempted ?? localKey(resource)}` };
  }
  if (status === 'blocked') return { category: status, about: blockedBy.map(localKey).join() };
  if (first) return { category: first, about: '' };
  if (status === 'reconciling') return null;
  if (status !== 'ready') return { category: status, about: '' };
  if (previous === 'failed' || previous === 'blocked') return { category: 'recovered', about: '' };
  if (previous === 'suspended') return { category: 'resumed', about: '' };
  if (!newRevision) return previous === null ? null : { category: 'updated', about: '' };
  const commit = commitOf(revision) ?? originCommitOf(object.originRevision);
  return {
    category: 'delivery',
    about: commit ?? `${object.release?.chart ?? object.source?.chart ?? ''} ${revision}`,
  };
}
