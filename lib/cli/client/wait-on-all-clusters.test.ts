import { expect, test, vi } from 'vitest';
import type { ApiClient } from './api-client';
import { type WaitResult, waitForCommit } from './wait-for-commit';
import { waitOnAllClusters } from './wait-on-all-clusters';

vi.mock('./wait-for-commit');

const LEFT_OUT = [{ code: 'rights-unknown', summary: 'Not every cluster is answering.' }];

/** Each call of either kind takes the next answer. */
function follow(notices: object[][], results: WaitResult['result'][]) {
  vi.mocked(waitForCommit).mockImplementation(async () => ({ result: results.shift() }) as WaitResult);
  const server = { get: async () => ({ notices: notices.shift() ?? [] }) } as unknown as ApiClient;
  return waitOnAllClusters(server, { sha: 'a', clusters: [], timeoutMs: 0, failAfterMs: 0, report() {} });
}

test('a commit is not called applied once a cluster has become hidden', async () => {
  await expect(follow([[], LEFT_OUT], ['applied'])).rejects.toThrow('Not every cluster is answering');
  expect((await follow([], ['applied', 'applied'])).result).toBe('applied');
});

test('a cluster that comes back just after the last poll still counts', async () => {
  expect((await follow([], ['applied', 'failed'])).result).toBe('failed');
});
