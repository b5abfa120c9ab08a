import { deepStrictEqual } from 'node:assert';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeState, encodeState } from './state-codec';

const text = fc.string({ unit: fc.constantFrom(...'an1"\\\n{}[],:$&\u0001\u0002é'), maxLength: 4 });
const key = fc.constantFrom('a', 'b', '0', 'constructor', '__proto__');
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.integer(), fc.constant(null)),
    fc.array(tie('json'), { maxLength: 2 }),
    fc.dictionary(key, tie('json')),
  ),
}));

it('gives back any state, whatever its base, message and revision', () => {
  const columns = fc.record({ message: fc.option(text), revision: fc.option(text) });
  fc.assert(
    fc.property(json, json, columns, (a, b, row) => {
      const [base, state] = [a, b].map((value) => JSON.stringify({ value })) as [string, string];
      const stored = encodeState(JSON.parse(base), JSON.parse(state), row);
      expect(stored).not.toContain('\n');
      const shared = JSON.parse(base);
      deepStrictEqual(decodeState(shared, stored, row), JSON.parse(state));
      deepStrictEqual(shared, JSON.parse(base));
    }),
    { seed: 6, numRuns: 1000 },
  );
});

it("stores neither what is unchanged nor the row's own message and revision", () => {
  const state = (revision: string) => ({ path: './apps', revision, conditions: [{ message: `Applied ${revision}` }] });
  const stored = encodeState(state('v1.0.0'), state('v2.0.0'), { message: 'Applied v2.0.0', revision: 'v2.0.0' });
  expect(stored).not.toMatch(/apps|Applied|v2/);
});
