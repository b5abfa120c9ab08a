import type { Ref } from '../../api/ref';
import type { FluxObject } from '../../flux/object';
import { refKey } from '../../flux/ref';
import { components } from './topological-order';

/** An object's place in the tree of who manages whom. All below it have a `start` within its own `start` and `size`. */
export interface Member {
  object: FluxObject;
  parent: Member | undefined;
  start: number;
  size: number;
}

export interface Ownership {
  /** Parents first. */
  members: Member[];
  find(refs: Ref[]): Member[];
}

/** Whether it is that member, or is managed by it at any depth. */
export const isWithin = (member: Member, top: Member): boolean =>
  member.start >= top.start && member.start < top.start + top.size;

/** Objects that manage themselves, or each other, are roots. */
export function ownershipOf(objects: FluxObject[]): Ownership {
  const byKey = new Map(
    objects.map((object): [string, Member] => [refKey(object), { object, parent: undefined, start: 0, size: 1 }]),
  );
  const find = (refs: Ref[]): Member[] => refs.flatMap((ref) => byKey.get(refKey(ref)) ?? []);
  const owners = ({ object }: Member): Member[] => find(object.owner ? [object.owner] : []);
  const members = components(byKey.values(), owners).flatMap((loop) => {
    const [only] = loop;
    if (only && loop.length === 1) only.parent = owners(only).find((owner) => owner !== only);
    return loop;
  });
  for (const { parent, size } of members.toReversed()) if (parent) parent.size += size;
  const free = new Map<Member | undefined, number>();
  for (const member of members) {
    member.start = free.get(member.parent) ?? 0;
    free.set(member.parent, member.start + member.size).set(member, member.start + 1);
  }
  return { members, find };
}
