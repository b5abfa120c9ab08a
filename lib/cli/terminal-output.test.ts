import { expect, test } from 'vitest';
import { plainJson, plainLines, table } from './terminal-output';

const HOSTILE = 'a\u001b[2J\u009b31m\u202eb\r\n::error::c\r';

test('escapes and line breaks in a message are shown, not obeyed', () => {
  expect(plainLines([HOSTILE])).toBe('a\\u001b[2J\\u009b31m\\u202eb ::error::c\\u000d\n');
});

test('JSON is printable and still reads back the same', () => {
  const printed = plainJson({ message: HOSTILE });
  expect(printed).toMatch(/^[\n -~]+$/);
  expect(JSON.parse(printed)).toEqual({ message: HOSTILE });
});

test('columns align on what is printed', () => {
  expect(
    table([
      ['\u0007', 'x'],
      ['ab', 'y'],
    ]),
  ).toEqual(['  \\u0007  x', '  ab      y']);
});
