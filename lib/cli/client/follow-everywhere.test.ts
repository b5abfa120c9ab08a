import { expect, test, vi } from 'vitest';
import { type Arrival, followCommit } from './follow-commit';
import { followEverywhere } from './follow-everywhere';
import type { Server } from './server';

vi.mock('./follow-commit');

const LEFT_OUT = [{ code: 'rights-unknown', summary: 'Not every cluster is answering.' }];

/** Each call of either kind takes the next answer. */
function follow(notices: object[][], results: Arrival['result'][]) {
  vi.mocked(followCommit).mockImplementation(async () => ({ result: results.shift() }) as Arrival);
  const server = { get: async () => ({ notices: notices.shift() ?? [] }) } as unknown as Server;
  return followEverywhere(server, { sha: 'a', clusters: [], timeoutMs: 0, failAfterMs: 0, report() {} });
}

test('a commit is not called applied once a cluster has dropped out of sight', async () => {
  await expect(follow([[], LEFT_OUT], ['applied'])).rejects.toThrow('Not every cluster is answering');
  expect((await follow([], ['applied', 'applied'])).result).toBe('applied');
});

test('a cluster that comes back just after the last look still has its say', async () => {
  expect((await follow([], ['applied', 'failed'])).result).toBe('failed');
});
