import type { Leftover, Terminating } from '../../api/deletion';
import type { Incident } from '../../api/incident';
import { fluxKind } from '../../flux/kinds';
import { msOrNull } from '../../formats/time';
import type { OpenIncident } from '../store/state-formats';
import { fingerprint, subjectOf } from '../subject';
import type { EpisodeRules } from './episode-tracker';

export const TERMINATING: EpisodeRules<Terminating> = {
  subject: (item) => subjectOf('deletion', item, item.group),
  phase: ({ stuck }) => (stuck ? 'stuck' : 'deleting'),
  end: 'released',
  continues: (before, after) => before.uid === after.uid,
  fingerprint: (item) => fingerprint(item.finalizers, item.blockedBy, item.chain, item.diagnosis?.cause),
  details: ({ uid, since, diagnosis, finalizers }) => ({
    uid,
    since: msOrNull(since),
    reason: diagnosis?.title,
    cause: diagnosis?.cause,
    note: finalizers.join(', ') || null,
  }),
  // Pods are Terminating in every rollout, so the feed tells only of what got stuck.
  feedGroup: (event, { stuck, chain }) =>
    stuck && (event === 'stuck' || event === 'released') ? { category: event, about: chain } : null,
};

export const LEFTOVERS: EpisodeRules<Leftover> = {
  subject: (item) => subjectOf('leftover', item),
  phase: () => 'detail',
  end: 'detail',
  fingerprint: ({ owner, diagnosis }) => fingerprint(owner, diagnosis.cause),
  details: () => ({}),
};

export const REMOVALS: EpisodeRules<Incident> = {
  subject: ({ root, id }) => subjectOf('removal', root, id),
  phase: () => 'detail',
  end: 'detail',
  fingerprint: ({ severity, affectedCount, diagnosis }) => fingerprint(severity, affectedCount, diagnosis.cause),
  details: () => ({}),
};

/** A connection's summary names the server and the kubeconfig file, which a handover has no use for. */
export function openIncidentOf({ root, type, cause, since, revision, affected, diagnosis }: Incident): OpenIncident {
  const affectedSample = [...new Map(affected.map((ref) => [ref.kind, ref])).values()].filter(({ kind }) =>
    fluxKind(kind),
  );
  const summary = type === 'cluster' ? '' : diagnosis.summary;
  return { root, type, cause, since, revision, title: diagnosis.title, summary, affectedSample };
}

export const INCIDENTS: EpisodeRules<OpenIncident> = {
  subject: ({ root, type }) => subjectOf('incident', root, type),
  phase: () => 'opened',
  end: 'closed',
  fingerprint: ({ cause }) => fingerprint(cause),
  details: ({ cause, title, summary, since, revision }) => ({
    cause,
    reason: title,
    message: summary || null,
    revision,
    since: msOrNull(since),
  }),
  // Any other incident is in the feed through its object's change of status.
  feedGroup: (event, { type, cause }) =>
    type === 'workload' && (event === 'opened' || event === 'closed')
      ? { category: event === 'opened' ? 'failed' : 'recovered', about: cause }
      : null,
};
