import type { Leftover, Terminating } from '../../api/deletion';
import type { Diagnosis } from '../../api/diagnosis';
import type { Ref } from '../../api/ref';
import { describeRef, sameRef } from '../../flux/ref';
import { safeDiagnosis } from '../deletion/finalizer-removal-command';
import type { Deletions } from '../view/fleet-view';
import { ASK_SOMEONE } from './permissions';

/** The title quotes nothing, so it may stay. */
const withoutOthers = (ref: Ref, diagnosis: Diagnosis): Diagnosis => ({
  ...diagnosis,
  summary: `${describeRef(ref)} is part of a deletion that involves objects you may not see.`,
  remedy: 'Ask someone who can read the whole cluster to follow the chain.',
  commands: [],
});

function withoutOwner(item: Leftover): Leftover {
  const summary = `${describeRef(item)} was left behind by an object that you may not see.`;
  return { ...item, diagnosis: { ...item.diagnosis, summary, remedy: ASK_SOMEONE, commands: [] } };
}

/** The same findings for a viewer who may not see everything: hidden objects are named in no list and no sentence. */
export function filterDeletions(
  { terminating, leftovers, incidents, unjudged }: Deletions,
  canSee: (ref: Ref) => boolean,
): Deletions {
  const namesOnlyVisible = (item: Terminating): boolean =>
    canSee(item) && [...item.heldBy, ...item.blockedBy].every(canSee);
  const allVisible = new Map(terminating.map((item) => [item.uid, namesOnlyVisible(item)]));
  const partlyHidden = new Set(terminating.filter(({ uid }) => !allVisible.get(uid)).map(({ chain }) => chain));

  const visible = terminating.filter(canSee).map((item) => {
    if (!partlyHidden.has(item.chain)) return item;
    const speaksOfOthers = !allVisible.get(item.uid) || item.heldBy.some(({ uid }) => uid && !allVisible.get(uid));
    return {
      ...item,
      blockedBy: item.blockedBy.filter(canSee),
      heldBy: item.heldBy.filter(canSee),
      message: speaksOfOthers ? undefined : item.message,
      diagnosis: item.diagnosis && speaksOfOthers ? withoutOthers(item, item.diagnosis) : item.diagnosis,
    };
  });

  return {
    terminating: visible,
    unjudged: unjudged?.filter(canSee),
    leftovers: leftovers.filter(canSee).map((item) => (canSee(item.owner) ? item : withoutOwner(item))),
    incidents: incidents.flatMap((incident) => {
      if (!canSee(incident.root)) return [];
      const affected = incident.affected.filter(canSee);
      const root = visible.find((item) => sameRef(item, incident.root));
      if (affected.length === incident.affected.length && !partlyHidden.has(root?.chain ?? incident.id))
        return incident;
      const own = root?.chain === incident.id ? safeDiagnosis(root) : null;
      const diagnosis = own ?? withoutOthers(incident.root, incident.diagnosis);
      return { ...incident, diagnosis, message: null, affected, affectedCount: affected.length };
    }),
  };
}
