import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MissingToolError } from '../../e2e/lab/binaries';
import { ROOT } from '../build/step.js';
import { readPlaywrightReport, readVitestReport, summarise } from './outcome';

const missing = new MissingToolError('etcd', 'nothing here can install it').message;
const file = (name: string, message: string, assertionResults: object[] = []) => ({
  name: join(ROOT, name),
  status: 'failed',
  message,
  assertionResults,
});
const vitestReport = (...testResults: object[]) => readVitestReport(JSON.stringify({ numPassedTests: 3, testResults }));

test('a suite without its control plane is named with what to install, and fails only in CI', () => {
  const counts = vitestReport(file('e2e/integration/a.test.ts', missing));
  const relaxed = summarise([counts], false);
  expect(relaxed.ok).toBe(true);
  expect(relaxed.lines).toEqual(expect.arrayContaining(['  e2e/integration/a.test.ts', missing, '3 passed, 0 failed']));
  expect(summarise([counts], true)).toMatchObject({ ok: false, lines: expect.arrayContaining(['3 passed, 1 failed']) });
});

test('a failed test, and a file that fails outside any test, each count', () => {
  const failed = { status: 'failed', failureMessages: ['expected 1 to be 2'] };
  expect(vitestReport(file('a.test.ts', '', [failed, failed]), file('b.test.ts', 'Cannot find module')).failed).toBe(3);
});

test('browser tests are counted through nested suites', () => {
  const spec = (message: string) => ({ tests: [{ status: 'unexpected', results: [{ errors: [{ message }] }] }] });
  const suites = [{ file: 'a.spec.ts', specs: [spec(missing)], suites: [{ file: 'a.spec.ts', specs: [spec('no')] }] }];
  expect(readPlaywrightReport(JSON.stringify({ stats: { expected: 2 }, errors: [], suites }))).toEqual({
    passed: 2,
    failed: 1,
    notRun: [{ suite: 'e2e/browser/a.spec.ts', why: missing }],
  });
});
