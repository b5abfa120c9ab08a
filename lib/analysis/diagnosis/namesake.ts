import type { Ref } from '../../api/ref';
import type { Surroundings } from '../status/advisors';

/** An object of the same kind and name in another namespace: most often the one that a broken reference means. */
export function namesakeOf({ kind, namespace, name }: Ref, surroundings: Surroundings): Ref | undefined {
  for (const each of surroundings.all()) {
    if (each.name === name && each.kind === kind && each.namespace !== namespace) return each;
  }
  return undefined;
}
