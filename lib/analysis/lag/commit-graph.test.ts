import fc from 'fast-check';
import { expect, it } from 'vitest';
import { CommitGraph } from './commit-graph';

it('walks any history to the same commits as the difference of two sets of ancestors', () => {
  const histories = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 40 });
  const agrees = fc.property(histories, fc.nat(), fc.nat(), (picks, a, b) => {
    const graph = new CommitGraph();
    const ancestors: Set<number>[] = [];
    for (const [place, each] of picks.entries()) {
      const parents = place === 0 ? [] : each.map((pick) => pick % place);
      ancestors.push(new Set([place, ...parents.flatMap((parent) => [...(ancestors[parent] ?? [])])]));
      graph.add({ sha: `${place}`, parents: parents.map(String), time: 0, author: '', subject: '' });
    }
    const [from, to] = [a % picks.length, b % picks.length];
    const only = (x: number, y: number) =>
      [...(ancestors[x] ?? [])].filter((each) => !ancestors[y]?.has(each)).sort((p, q) => q - p);
    const range = graph.range(`${from}`, `${to}`);
    expect([[...(range?.added ?? [-1])], [...(range?.dropped ?? [-1])]]).toEqual([only(to, from), only(from, to)]);
    expect(graph.contains(`${to}`, `${from}`)).toBe(ancestors[to]?.has(from));
  });
  fc.assert(agrees, { seed: 1, numRuns: 300 });
});
