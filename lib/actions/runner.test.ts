import { expect, it, vi } from 'vitest';
import type { Run } from '../api/action';
import { Runner } from './runner';

vi.mock('node:timers/promises', () => ({ setTimeout: async () => {} }));

/** Recovers a run that a server left open, with an audit that fails once. */
async function recover(staysWriter: boolean) {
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
    onProgress() {},
    log: { warn() {} },
    record,
  } as unknown as ConstructorParameters<typeof Runner>[0]).sync();
  return stored;
}

it('audits an outcome again after a failure, or leaves the run open for the next writer', async () => {
  expect(await recover(true)).toEqual(['audit failed', 'run failed']);
  expect(await recover(false)).toEqual([]);
});
