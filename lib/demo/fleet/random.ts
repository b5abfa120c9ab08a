export interface Random {
  /** From 0 up to, but not including, 1. */
  next(): number;
  pick<T>(items: readonly T[]): T | undefined;
}

/** A linear congruential generator: the same seed gives the same demo. */
export function seeded(seed: number): Random {
  let state = seed >>> 0;
  const next = (): number => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
  return { next, pick: (items) => items[Math.floor(next() * items.length)] };
}
