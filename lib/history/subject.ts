import { hash } from 'node:crypto';
import { type HistoryEvent, type HistoryType, ObjectEvent } from '../api/history';
import type { Ref } from '../api/ref';

/** The listed types, and two that only time travel reads: leftover objects and the sweep's own incidents. */
export type SubjectType = HistoryType | 'leftover' | 'removal';

/** Rows that no list shows: a change that only time travel needs, and the moment at which something left our sight. */
export type RowEvent = HistoryEvent | 'detail' | 'unseen';

export const UNLISTED_EVENTS: RowEvent[] = ['detail', 'unseen'];

/** The commonest come first, which lets a page's search for the others stop early. */
export const EVENTS: Record<HistoryType, HistoryEvent[]> = {
  change: ['ready', ...ObjectEvent.options.filter((event) => event !== 'ready')],
  action: ['action'],
  warning: ['warning'],
  outage: ['unreachable', 'reconnected'],
  deletion: ['deleting', 'stuck', 'released'],
  incident: ['opened', 'closed'],
};

export interface Subject extends Ref {
  track: SubjectType;
  facet: string;
}

/** An Event may name anything, and PostgreSQL would refuse the whole batch for a name that its index cannot hold. */
const MAX_NAME_LENGTH = 512;

export const subjectOf = (track: SubjectType, { cluster, kind, namespace, name }: Ref, facet = ''): Subject => ({
  track,
  cluster,
  kind,
  namespace,
  name: name.slice(0, MAX_NAME_LENGTH),
  facet,
});

export const subjectKey = ({ track, cluster, kind, namespace, name, facet }: Subject): string =>
  hash('sha256', JSON.stringify([track, cluster, kind, namespace, name, facet]), 'base64url').slice(0, 22);

/** Stands for a value in comparisons, at a fixed small size. */
export const fingerprint = (...values: unknown[]): number =>
  Number.parseInt(hash('sha1', JSON.stringify(values)).slice(0, 13), 16);
