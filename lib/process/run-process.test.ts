import { expect, test } from 'vitest';
import { type ProcessOptions, runProcess } from './run-process';

const DEFAULTS = {
  env: process.env,
  timeoutMs: 20_000,
  maxOutputBytes: 2 ** 20,
  killSignal: 'SIGKILL',
  stderr: 'pipe',
};
const run = (script: string, options: Partial<ProcessOptions> = {}, command = 'sh') =>
  runProcess(command, ['-c', script], { ...DEFAULTS, signal: new AbortController().signal, ...options });

test('gives the output for its input', async () => {
  expect(String(await run('tr a b', { input: 'aha' }))).toBe('bhb');
});

test('names why a program failed, and keeps stderr out of the message', async () => {
  const failed = { reason: 'failed', message: 'exited with status 3' };
  await expect(run('echo token >&2; exit 3')).rejects.toMatchObject({ ...failed, stderr: 'token\n' });
  await expect(run('echo token >&2; exit 3', { stderr: 'ignore' })).rejects.toMatchObject({ ...failed, stderr: '' });
  await expect(run('', {}, '/no/such/program')).rejects.toMatchObject({ reason: 'missing' });
  await expect(run('yes')).rejects.toThrow('printed more than 1 MiB');
  await expect(run('sleep 60', { timeoutMs: 20 })).rejects.toMatchObject({ reason: 'timeout' });
  await expect(run('sleep 60', { signal: AbortSignal.timeout(20) })).rejects.toMatchObject({ reason: 'aborted' });
});
