import type { Ref } from '../api/ref';

export interface AuditEvent {
  who: string;
  /** Such as `reconcile`, `rollout` or `share-created`. */
  what: string;
  target: Partial<Ref>;
  why: string | null;
  outcome: 'started' | 'succeeded' | 'failed' | 'timed-out' | 'refused';
  detail: string | null;
  /** The id of the action, share or token. */
  subject: string | null;
}

export interface Audit {
  /** Resolves once it is stored, and rejects otherwise: what cannot be recorded is not run. */
  record(event: AuditEvent): Promise<void>;
  /** Sets the outcome of the `started` rows of this subject. */
  conclude(subject: string, outcome: AuditEvent['outcome'], detail: string | null): Promise<void>;
}
