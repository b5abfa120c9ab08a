import type { Terminating } from '../../api/deletion';
import type { Diagnosis } from '../../api/diagnosis';
import type { Ref } from '../../api/ref';
import { describeRef, sameRef } from '../../flux/ref';
import type { Deletions } from '../view/fleet-view';
import { safeDiagnosis } from './last-resort';

/** The title quotes nothing, so it may stay. */
const veiled = (subject: Ref, diagnosis: Diagnosis): Diagnosis => ({
  ...diagnosis,
  summary: `${describeRef(subject)} is part of a deletion that involves objects you may not see.`,
  remedy: 'Ask someone who can read the whole cluster to follow the chain.',
  commands: [],
});

/** The same findings for a viewer who may not see everything: hidden objects are named in no list and no sentence. */
export function visibleDeletions(
  { terminating, leftovers, incidents }: Deletions,
  canSee: (ref: Ref) => boolean,
): Deletions {
  const isPlain = (item: Terminating): boolean => canSee(item) && [...item.heldBy, ...item.blockedBy].every(canSee);
  const plainBelow = new Map(terminating.map((item) => [item.uid, isPlain(item)]));
  const obscure = new Set(terminating.filter(({ uid }) => !plainBelow.get(uid)).map(({ chain }) => chain));

  const visible = terminating.filter(canSee).map((item) => {
    if (!obscure.has(item.chain)) return item;
    const speaksOfOthers = !plainBelow.get(item.uid) || item.heldBy.some(({ uid }) => uid && !plainBelow.get(uid));
    return {
      ...item,
      blockedBy: item.blockedBy.filter(canSee),
      heldBy: item.heldBy.filter(canSee),
      message: speaksOfOthers ? undefined : item.message,
      diagnosis: item.diagnosis && speaksOfOthers ? veiled(item, item.diagnosis) : item.diagnosis,
    };
  });

  return {
    terminating: visible,
    leftovers: leftovers.filter(canSee),
    incidents: incidents.flatMap((incident) => {
      if (!canSee(incident.root)) return [];
      const affected = incident.affected.filter(canSee);
      const root = visible.find((item) => sameRef(item, incident.root));
      if (affected.length === incident.affected.length && !obscure.has(root?.chain ?? incident.id)) return incident;
      const own = root?.chain === incident.id ? safeDiagnosis(root) : null;
      const diagnosis = own ?? veiled(incident.root, incident.diagnosis);
      return { ...incident, diagnosis, message: null, affected, affectedCount: affected.length };
    }),
  };
}
