import fc from 'fast-check';
import { expect, it } from 'vitest';
import { csvCell } from './export-rows';

it.each([
  ['plain', '"plain"'],
  ['say "no", twice', '"say ""no"", twice"'],
  ['=1+1', `"'=1+1"`],
  [' @SUM(A1)', `"' @SUM(A1)"`],
  ['\tx', `"'\tx"`],
  ['a;-2\n+3', `"a;'-2\n'+3"`],
  ['a-b=c', '"a-b=c"'],
  [null, ''],
  [3, '3'],
])('writes %j as %j', (value, cell) => {
  expect(csvCell(value)).toBe(cell);
});

it('starts no cell with a formula, wherever a spreadsheet splits it, and adds nothing but apostrophes', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'a=+-@;," \t\r\n') }), (value) => {
      const read = csvCell(value).slice(1, -1).replaceAll('""', '"');
      expect(read.replaceAll("'", '')).toBe(value);
      for (const piece of read.split(/[;\t\r\n]/)) expect(piece).not.toMatch(/^[ "]*[=+\-@]/);
    }),
    { seed: 6, numRuns: 500 },
  );
});
