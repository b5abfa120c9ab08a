import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { computeLayout } from './compute-layout';
import { type Layout, type LayoutInput, NODE, PITCH } from './geometry';
import { layeredLayout } from './layered-layout';

const inputs = fc.integer({ min: 1, max: 12 }).chain((size) => {
  const link = fc.record({ from: fc.nat(size - 1), to: fc.nat(size - 1), optional: fc.boolean() });
  return fc
    .uniqueArray(link, { maxLength: 20, selector: ({ from, to }) => `${from} ${to}` })
    .map((links): LayoutInput => ({ size, links }));
});

function expectSound({ size, links }: LayoutInput, { positions, routes }: Layout) {
  expect(positions).toHaveLength(size);
  const overlapping = positions.filter((a, i) =>
    positions.some((b, j) => i < j && !(Math.abs(a.x - b.x) >= NODE.width || Math.abs(a.y - b.y) >= NODE.height)),
  );
  expect(overlapping).toEqual([]);
  links.forEach(({ from, to, optional }, index) => {
    if (from < to) expect(positions[from]?.x).toBeLessThan(positions[to]?.x ?? 0);
    if (!optional) expect(routes[index]).not.toBeNull();
  });
}

describe('the layout', () => {
  it.each([computeLayout, layeredLayout])(
    '%o goes left to right with no overlap, and keeps every dependency',
    (layOut) => {
      fc.assert(
        fc.property(inputs, (input) => expectSound(input, layOut(input))),
        { seed: 7, numRuns: 50 },
      );
    },
  );

  it('leaves out an implied source edge, and leads a dependency around the node between', () => {
    const chain = [
      { from: 0, to: 1, optional: false },
      { from: 1, to: 2, optional: false },
    ];
    expect(computeLayout({ size: 3, links: [...chain, { from: 0, to: 2, optional: true }] }).routes[2]).toBeNull();
    const { positions, routes } = computeLayout({ size: 3, links: [...chain, { from: 0, to: 2, optional: false }] });
    expect(routes[2]).toEqual([{ x: positions[1]?.x, y: expect.any(Number) }]);
    expect(Math.abs((routes[2]?.[0]?.y ?? 0) - (positions[1]?.y ?? 0) - NODE.height / 2)).toBeGreaterThan(
      NODE.height / 2,
    );
  });

  it('lays out a chain 5,000 deep', () => {
    const links = Array.from({ length: 4999 }, (_, from) => ({ from, to: from + 1, optional: false }));
    expect(computeLayout({ size: 5000, links }).positions.at(-1)).toEqual({ x: 4999 * PITCH.x, y: 0 });
  });
});
