import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { JsonObject } from '../../formats/json';
import { applyAsPatch, mergePatch } from './merge';

const { document } = fc.letrec<{ document: JsonObject }>((tie) => ({
  document: fc.dictionary(
    fc.constantFrom('a', 'b', 'c'),
    fc.oneof({ maxDepth: 3 }, fc.integer(), fc.array(fc.integer()), tie('document')),
    {
      noNullPrototype: true,
    },
  ),
}));

it('removes with null, replaces lists whole, and leaves its arguments alone', () => {
  const target = Object.freeze({ a: Object.freeze({ b: 1, c: 2 }), list: [1, 2] });
  expect(mergePatch(target, { a: { b: null }, list: [3], d: { e: null } })).toEqual({ a: { c: 2 }, list: [3], d: {} });
});

it("turns one manager's last apply into its next, and spares another's fields", () => {
  const property = fc.property(document, document, (before, wanted) => {
    expect(mergePatch({ ...before, other: true }, applyAsPatch(before, wanted))).toEqual({ ...wanted, other: true });
  });
  fc.assert(property, { seed: 1 });
});
