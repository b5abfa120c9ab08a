import type { Entry } from '../../analysis/view/entry';
import type { Ref } from '../../api/ref';
import type { Status } from '../../api/resource';
import { ownState } from '../../flux/own-state';
import { toRef } from '../../flux/ref';
import { attemptFingerprint, changeFingerprint, detailFingerprint, runFingerprint } from './object-fingerprints';

/** What was last recorded of an object. There is one for each object of the fleet, so it is small. */
export interface LastRecorded {
  ref: Ref;
  uid: string;
  status: Status;
  /** The last status other than `reconciling`. */
  settled: Status | null;
  reason: string | null;
  readyRevision: string | null;
  /** This and the next three are fingerprints. */
  change: number;
  detail: number;
  attempt: number;
  run: number | null;
  /** When a run began that has no row of its own. */
  runningSince: number | null;
  /** Since when the object has been stale or unreadable. */
  unwatchedSince: number | null;
  unseen: boolean;
  /** The time of the last row. */
  at: number;
  /** The time of the last listed row, on which runs are counted. */
  listedAt: number;
  count: number;
}

/** Every run passes through Ready=Unknown, and an idle one makes its dependents wait as well. */
export function isIdleRun(last: LastRecorded, entry: Entry): boolean {
  const { status, reason, lag } = entry.resource;
  if (last.unseen) return false;
  if (status === 'failed') return last.status === 'failed' && ownState(entry.object).phase === 'progressing';
  if (status !== 'reconciling' || attemptFingerprint(entry) !== last.attempt) return false;
  if (last.status === 'blocked') return reason !== last.reason;
  // A run on something new shows in the attempted revision; a wait for a dependency comes before that is set.
  const awaitsTurn = reason === 'DependencyNotReady' && lag?.behind && lag.stage === 'apply';
  return last.status === 'ready' && !awaitsTurn;
}

export function toLastRecorded(entry: Entry, at: number, before: LastRecorded | undefined): LastRecorded {
  const { status, reason, revision, uid } = entry.resource;
  return {
    ref: before?.ref ?? toRef(entry.resource),
    uid,
    status,
    settled: status === 'reconciling' ? (before?.settled ?? null) : status,
    reason,
    readyRevision: status === 'ready' || !before ? revision : before.readyRevision,
    change: changeFingerprint(entry),
    detail: detailFingerprint(entry),
    attempt: attemptFingerprint(entry),
    run: runFingerprint(entry),
    runningSince: null,
    unwatchedSince: null,
    unseen: false,
    at,
    listedAt: at,
    count: 1,
  };
}
