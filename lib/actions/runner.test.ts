import { expect, it, vi } from 'vitest';
import type { Run } from '../api/action';
import { Topics } from '../fleet/topics';
import { Runner } from './runner';

vi.mock('node:timers/promises', () => ({ setTimeout: async () => {} }));

/** Takes up a run that a server left open, with an audit that fails once. */
async function takeUp(staysWriter: boolean) {
  let isWriter = true;
  const stored: string[] = [];
  const record = vi.fn(async ({ state }: Run) => void stored.push(`audit ${state}`));
  record.mockImplementationOnce(() => {
    isWriter = staysWriter;
    return Promise.reject(new Error('locked'));
  });
  await new Runner({
    store: {
      open: async () => [{ run: { id: 'a', state: 'running', steps: [] }, runner: 'gone', cancelledBy: null }],
      save: async ({ state }: Run) => stored.push(`run ${state}`),
    },
    leadership: { isWriter: () => isWriter, subscribe() {} },
    topics: new Topics(),
    log: { warn() {} },
    record,
  } as unknown as ConstructorParameters<typeof Runner>[0]).takeUp();
  return stored;
}

it('audits an outcome again after a failure, or leaves the run open for the next writer', async () => {
  expect(await takeUp(true)).toEqual(['audit failed', 'run failed']);
  expect(await takeUp(false)).toEqual([]);
});
