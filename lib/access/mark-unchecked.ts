import { uncheckedVerdict } from '../analysis/overview/verdict';
import type { Overview } from '../api/overview';
import { nameClusters } from '../formats/plural';

/** An overview for a viewer whose rights on these clusters are not known: there, to see nothing proves nothing. */
export function markUnchecked(overview: Overview, unchecked: readonly string[] = []): Overview {
  if (unchecked.length === 0) return overview;
  const shown = overview.clusters.map(({ name }) => name).filter((name) => unchecked.includes(name));
  const blank = overview.verdict.level === 'empty' && shown.length > 0;
  return {
    ...overview,
    verdict: blank
      ? { level: 'unknown', sentence: `The state of ${nameClusters(shown)} could not be checked.` }
      : uncheckedVerdict(overview.verdict),
    clusters: overview.clusters.map((each) => (shown.includes(each.name) ? { ...each, level: 'unknown' } : each)),
  };
}
