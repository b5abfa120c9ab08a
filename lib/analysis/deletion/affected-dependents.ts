/** Who stays, and needs something that goes. */
import type { Ref } from '../../api/ref';
import type { Fate } from '../../api/removal';
import { fluxKind } from '../../flux/kinds';
import type { FluxObject } from '../../flux/object';
import { describeRef, refKey, sameRef, toRef } from '../../flux/ref';
import { isWithin, type Member, type Ownership } from '../graph/ownership';
import { upstreamOf } from '../view/backlinks';
import { locate } from './scanned-object';

export const dependentFate = (object: FluxObject, needed: Ref, note: string): Fate => ({
  ...toRef(object),
  group: locate(object).group,
  by: toRef(needed),
  note,
});

const endOf = ({ start, size }: Member): number => start + size;

/** Of what goes at or below each member, the two outermost: if any is outside some line of descent, one of these is. */
function lossesBelow(members: Member[], going: Set<FluxObject>): Map<Member, [Member, Member]> {
  const losses = new Map<Member, [Member, Member]>();
  const widen = (member: Member, [low, high]: [Member, Member]): void => {
    const [first, last] = losses.get(member) ?? [low, high];
    losses.set(member, [endOf(low) < endOf(first) ? low : first, high.start > last.start ? high : last]);
  };
  for (const member of members.toReversed()) {
    if (going.has(member.object)) widen(member, [member, member]);
    const below = losses.get(member);
    if (below && member.parent) widen(member.parent, below);
  }
  return losses;
}

/** Objects whose dependency, or whose manager's, loses something that it manages. One example is named for each. */
function indirect({ members, find }: Ownership, going: Set<FluxObject>): Fate[] {
  const losses = lossesBelow(members, going);
  const needs = new Map<Member | undefined, { user: Member; dependency: Member; lost: Member }>();
  return members.flatMap((member) => {
    const [own] = find(member.object.dependsOn).flatMap((dependency) =>
      [...(going.has(dependency.object) ? [dependency] : []), ...(losses.get(dependency) ?? [])]
        .filter((lost) => !isWithin(lost, member) && !isWithin(member, lost))
        .map((lost) => ({ user: member, dependency, lost })),
    );
    const need = own ?? needs.get(member.parent);
    if (!need) return [];
    needs.set(member, need);
    if (fluxKind(member.object.kind)?.role !== 'applier') return [];
    const { user, dependency, lost } = need;
    const who = own ? 'It' : `It is managed by ${describeRef(user.object)}, which`;
    const what = lost === dependency ? 'that' : `${describeRef(dependency.object)}, the manager of that`;
    return dependentFate(member.object, lost.object, `${who} depends on ${what} ${lost.object.kind}.`);
  });
}

/** Objects that refer directly to a deleted one come first. */
export function dependentsOf(ownership: Ownership, going: Set<FluxObject>): Fate[] {
  const direct = ownership.members.flatMap(({ object }) =>
    [...new Set(ownership.find(upstreamOf(object)))].flatMap(({ object: needed }) => {
      if (!going.has(needed)) return [];
      const waits = object.dependsOn.some((ref) => sameRef(ref, needed));
      return dependentFate(object, needed, waits ? 'It would stop reconciling.' : 'It would lose its source.');
    }),
  );
  const named = new Set(direct.map(refKey));
  const gone = new Set([...going].map(refKey));
  return [...direct, ...indirect(ownership, going).filter((fate) => !named.has(refKey(fate)))].filter(
    (fate) => !gone.has(refKey(fate)),
  );
}
