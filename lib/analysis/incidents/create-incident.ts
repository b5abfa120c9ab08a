import { createHash } from 'node:crypto';
import type { Incident } from '../../api/incident';
import type { Ref } from '../../api/ref';
import { localKey } from '../../flux/ref';

export type IncidentFields = Pick<Incident, 'type' | 'severity' | 'root' | 'diagnosis'> & Partial<Incident>;

/** The id leaves the cluster out, so that the same fault on several clusters is one incident. */
export const incidentId = (root: Ref, cause: string): string =>
  createHash('sha256')
    .update(`${localKey(root)} ${cause}`)
    .digest('hex')
    .slice(0, 12);

export function incident(facts: IncidentFields, discriminator = ''): Incident {
  const { root, diagnosis, affected = [] } = facts;
  return {
    id: incidentId(root, diagnosis.cause + discriminator),
    cause: diagnosis.cause,
    roots: [root],
    clusters: [root.cluster],
    message: null,
    since: null,
    revision: null,
    queuedCommits: null,
    stale: false,
    action: null,
    ...facts,
    affected,
    affectedCount: affected.length,
  };
}

export const earliest = (times: (string | null)[]): string | null =>
  times.reduce((first, time) => (time && (!first || Date.parse(time) < Date.parse(first)) ? time : first), null);

export const largest = (counts: (number | null | undefined)[]): number | null =>
  counts.reduce<number | null>((most, each) => (each == null ? most : Math.max(most ?? 0, each)), null);
