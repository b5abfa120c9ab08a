import fc from 'fast-check';
import { expect, it } from 'vitest';
import { components, waves } from './topological-order';

const graphs = fc.array(fc.uniqueArray(fc.nat(9), { maxLength: 3 }), { minLength: 10, maxLength: 10 });

function reaches(edges: number[][], from: number, to: number) {
  const seen = new Set([from]);
  for (const node of seen) for (const next of edges[node]) seen.add(next);
  return seen.has(to);
}

it('groups exactly the nodes that reach each other, each group after its targets', () => {
  fc.assert(
    fc.property(graphs, (edges) => {
      const groups = components(edges.keys(), (node) => edges[node]);
      const groupOf = (node: number) => groups.findIndex((group) => group.includes(node));
      expect(groups.flat().sort()).toEqual([...edges.keys()]);
      for (const a of edges.keys()) {
        for (const b of edges.keys())
          expect(groupOf(a) === groupOf(b)).toBe(reaches(edges, a, b) && reaches(edges, b, a));
        for (const b of edges[a]) expect(groupOf(b)).toBeLessThanOrEqual(groupOf(a));
      }
    }),
    { seed: 3, numRuns: 100 },
  );
});

it('puts each node in a wave before its targets, and a cycle in one wave', () => {
  fc.assert(
    fc.property(graphs, (edges) => {
      const result = waves(edges.keys(), (node) => edges[node]);
      const waveOf = (node: number) => result.findIndex((wave) => wave.includes(node));
      expect(result.flat().sort()).toEqual([...edges.keys()]);
      for (const a of edges.keys()) {
        for (const b of edges[a]) expect(Math.sign(waveOf(b) - waveOf(a))).toBe(reaches(edges, b, a) ? 0 : 1);
      }
    }),
    { seed: 4, numRuns: 200 },
  );
});
