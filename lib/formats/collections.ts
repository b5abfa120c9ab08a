/** An item is put in the group of each of its keys. */
export function groupBy<T, K>(items: Iterable<T>, keysOf: (item: T) => K[]): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    for (const key of keysOf(item)) {
      const group = groups.get(key);
      if (group) group.push(item);
      else groups.set(key, [item]);
    }
  }
  return groups;
}

/** The last item of each key, in the order in which the keys first occur. */
export const uniqueBy = <T>(items: readonly T[], keyOf: (item: T) => unknown): T[] => [
  ...new Map(items.map((item) => [keyOf(item), item])).values(),
];

/** The starts and all that can be reached from them, nearest first. A Set visits what is added while it is walked. */
export function reachable<T>(starts: Iterable<T>, next: (item: T) => T[]): Set<T> {
  const found = new Set(starts);
  for (const item of found) for (const each of next(item)) found.add(each);
  return found;
}

export const chunksOf = <T>(items: readonly T[], size: number): T[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
