/** `[value]` replaces, `[]` removes, and an object patches the members that it names. */
export type Patch = [] | [unknown] | { [member: string]: Patch };

type Members = Record<string, unknown>;

function haveSameShape(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  // Assigning to this name would set a prototype instead of a member.
  if (Object.hasOwn(a, '__proto__') || Object.hasOwn(b, '__proto__')) return false;
  return Array.isArray(a) ? Array.isArray(b) && a.length === b.length : !Array.isArray(b);
}

const member = (value: Members, name: string): unknown => (Object.hasOwn(value, name) ? value[name] : undefined);

/** What turns one JSON value into another; undefined where they are equal. */
export function diff(base: unknown, value: unknown): Patch | undefined {
  if (base === value) return undefined;
  if (value === undefined) return [];
  if (!haveSameShape(base, value)) return [value];
  const [before, after] = [base as Members, value as Members];
  let patch: Record<string, Patch> | undefined;
  const removed = Object.keys(before).filter((name) => !Object.hasOwn(after, name));
  for (const name of Object.keys(after).concat(removed)) {
    // Most members are equal, and are spared the test for an inherited name.
    const change = before[name] !== after[name] && diff(member(before, name), member(after, name));
    if (!change) continue;
    patch ??= {};
    patch[name] = change;
  }
  return patch;
}

/** The result shares with `base` all that the patch leaves alone. */
export function applyPatch(base: unknown, patch: Patch): unknown {
  if (Array.isArray(patch)) return patch[0];
  const members = (Array.isArray(base) ? [...base] : { ...(base as Members) }) as Members;
  for (const name in patch) {
    const value = applyPatch(members[name], patch[name] as Patch);
    if (value === undefined) delete members[name];
    else members[name] = value;
  }
  return members;
}
