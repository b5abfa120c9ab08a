import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseLabelSelector } from './label-selector';

test.each([
  ['key', [false, true, true]],
  ['!key', [true, false, false]],
  ['key=a', [false, true, false]],
  ['key == a', [false, true, false]],
  ['key!=a', [true, false, true]],
  ['key in (a, c)', [false, true, false]],
  ['key notin (a,c), key', [false, false, true]],
])('%s selects, of no label, a and b: %j', (selector, selected) => {
  const requirements = parseLabelSelector(selector);
  expect([null, 'a', 'b'].map((value) => requirements?.every(({ accepts }) => accepts(value)))).toEqual(selected);
});

test('a selector with a broken term is no selector', () => {
  const term = fc.constantFrom('a', '!a', 'a=b', 'a in (b, c)');
  const broken = fc.constantFrom('a in (b', '=b', 'a b', '$(SHARD)', 'a=$(SHARD)');
  fc.assert(
    fc.property(fc.array(term), broken, (terms, last) => parseLabelSelector([...terms, last].join(',')) === null),
    { seed: 1 },
  );
});
