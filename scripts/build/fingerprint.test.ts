import { mkdirSync, mkdtempSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { fingerprint } from './fingerprint.js';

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
