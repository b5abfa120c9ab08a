import { expect, it } from 'vitest';
import { suggest } from './suggest-spelling';

it.each([
  ['sevrer', 'server'],
  ['token_file', 'tokenFile'],
  ['namspaces', 'namespace'],
  ['at', undefined],
  ['colors', undefined],
])('takes %s for %s', (word, meant) => {
  expect(suggest(word, ['as', 'server', 'token', 'tokenFile', 'namespace'])).toBe(meant);
});
