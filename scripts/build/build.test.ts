import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, test } from 'vitest';
import { fingerprint } from './fingerprint.js';
import { withLock } from './lock.js';

const dir = mkdtempSync(join(tmpdir(), 'headway-build-'));
afterAll(() => rmSync(dir, { recursive: true }));

test('a build is outdated by a changed or renamed source, not by a test or a newer time', () => {
  mkdirSync(join(dir, 'lib'));
  const current = () => fingerprint(dir, ['lib', 'absent']);
  writeFileSync(join(dir, 'lib/a.ts'), 'one');
  const first = current();
  writeFileSync(join(dir, 'lib/a.test.ts'), 'test');
  utimesSync(join(dir, 'lib/a.ts'), 1, 1);
  expect(current()).toBe(first);
  writeFileSync(join(dir, 'lib/a.ts'), 'two');
  const second = current();
  renameSync(join(dir, 'lib/a.ts'), join(dir, 'lib/b.ts'));
  expect(new Set([first, second, current()]).size).toBe(3);
});

test('builds take turns, also after one was killed holding the lock', async () => {
  const lock = join(dir, 'build.lock');
  writeFileSync(lock, String(spawnSync(process.execPath, ['--version']).pid));
  const events: string[] = [];
  const build = async () => {
    events.push('start');
    await sleep(250);
    events.push('end');
  };
  await Promise.all([withLock(lock, build), withLock(lock, build)]);
  expect(events).toEqual(['start', 'end', 'start', 'end']);
});
