export const count = (n: number, noun: string, plural = `${noun}s`): string =>
  `${n.toLocaleString('en')} ${n === 1 ? noun : plural}`;

/** `folly`, `folly and offsite`, or `12 clusters`. */
export const nameClusters = (names: readonly string[]): string =>
  names.length > 3 ? count(names.length, 'cluster') : new Intl.ListFormat('en-GB').format(names);
