import { relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { JSONReport, JSONReportSuite } from '@playwright/test/reporter';
import type { JsonTestResults } from 'vitest/reporters';
import { ROOT } from '../build/step.js';

export interface Outcome {
  passed: number;
  failed: number;
  /** Suites that need a program which could not be had. */
  notRun: { suite: string; why: string }[];
  output: string;
}

type Counts = Omit<Outcome, 'output'>;

/** How the lab says that a program is neither there nor can be installed. */
const MISSING_TOOL = /[\w-]+ is not on PATH, and .*/;

function countFailure(counts: Counts, suite: string, messages: string[]): void {
  const why = MISSING_TOOL.exec(stripVTControlCharacters(messages.join('\n')))?.[0];
  if (!why) counts.failed++;
  else if (!counts.notRun.some((each) => each.suite === suite)) counts.notRun.push({ suite, why });
}

export function readVitestReport(text: string): Counts {
  const report: JsonTestResults = JSON.parse(text);
  const counts: Counts = { passed: report.numPassedTests, failed: 0, notRun: [] };
  for (const { name, status, message, assertionResults } of report.testResults) {
    const failures = assertionResults.filter((test) => test.status === 'failed');
    for (const test of failures) countFailure(counts, relative(ROOT, name), test.failureMessages ?? []);
    // An import or a hook failed, outside any test.
    if (status === 'failed' && failures.length === 0) countFailure(counts, relative(ROOT, name), [message]);
  }
  return counts;
}

export function readPlaywrightReport(text: string): Counts {
  const report: JSONReport = JSON.parse(text);
  const counts: Counts = { passed: report.stats.expected, failed: report.errors.length, notRun: [] };
  const visit = (suite: JSONReportSuite): void => {
    for (const { status, results } of suite.specs.flatMap(({ tests }) => tests)) {
      if (status !== 'unexpected' && status !== 'flaky') continue;
      const messages = results.flatMap(({ errors }) => errors.map(({ message }) => message));
      countFailure(counts, `e2e/browser/${suite.file}`, messages);
    }
    suite.suites?.forEach(visit);
  };
  report.suites.forEach(visit);
  return counts;
}

/** The end of a run's output. With `strict`, a suite that did not run has failed. */
export function summarise(outcomes: Counts[], strict: boolean): { lines: string[]; ok: boolean } {
  const notRun = outcomes.flatMap((outcome) => outcome.notRun);
  const passed = outcomes.reduce((sum, outcome) => sum + outcome.passed, 0);
  const failed = outcomes.reduce((sum, outcome) => sum + outcome.failed, strict ? notRun.length : 0);
  const missing = [...new Set(notRun.map(({ why }) => why))].flatMap((why) => [
    `Did not run, in whole or in part${strict ? ', which is a failure with CI=true' : ''}:`,
    ...notRun.filter((each) => each.why === why).map(({ suite }) => `  ${suite}`),
    why,
    '',
  ]);
  return { lines: [...missing, `${passed} passed, ${failed} failed`], ok: failed === 0 };
}
