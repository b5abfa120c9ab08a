const fold = (word: string): string => word.toLowerCase().replace(/[-_\s]/g, '');

/** Whether at most `edits` insertions, deletions, substitutions or swaps turn one word into the other. */
function within(a: string, b: string, edits: number): boolean {
  if (a === b) return true;
  if (edits === 0 || Math.abs(a.length - b.length) > edits) return false;
  let same = 0;
  while (a[same] === b[same]) same++;
  const skipping = (inA: number, inB: number): boolean => within(a.slice(same + inA), b.slice(same + inB), edits - 1);
  const swapped = a[same] === b[same + 1] && a[same + 1] === b[same];
  return skipping(1, 1) || skipping(1, 0) || skipping(0, 1) || (swapped && skipping(2, 2));
}

/** The candidate that `word` is probably a misspelling of. Case, hyphens and underscores count for nothing. */
export function suggest(word: string, candidates: readonly string[]): string | undefined {
  const folded = fold(word);
  const allowed = folded.length < 4 ? 0 : folded.length < 8 ? 1 : 2;
  for (let edits = 0; edits <= allowed; edits++) {
    const found = candidates.find((candidate) => within(folded, fold(candidate), edits));
    if (found !== undefined) return found;
  }
  return undefined;
}
