import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, runProgram } from '../build/step.js';
import { installBrowser } from './browser';
import { type Outcome, readPlaywrightReport, readVitestReport } from './outcome';

export type Stage = () => Promise<Outcome>;

const node = (args: string[], env: Record<string, string> = {}): Promise<{ code: number; output: string }> =>
  runProgram(process.execPath, args, {
    cwd: ROOT,
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { ...process.env, NODE_ENV: 'test', ...env },
  });

/** A stage that counts as one test. */
const check =
  (...args: string[]): Stage =>
  async () => {
    const { code, output } = await node(args);
    return { passed: Number(code === 0), failed: Number(code !== 0), notRun: [], output };
  };

async function withReport(
  name: string,
  run: (report: string) => ReturnType<typeof node>,
  read: (report: string) => Omit<Outcome, 'output'>,
): Promise<Outcome> {
  const report = join(ROOT, `.cache/reports/${name}.json`);
  rmSync(report, { force: true });
  const { code, output } = await run(report);
  const counts = existsSync(report) ? read(readFileSync(report, 'utf8')) : { passed: 0, failed: 1, notRun: [] };
  // An unhandled error, or no test at all, fails a run in which no test failed.
  const unexplained = counts.failed + counts.notRun.length === 0 && (code !== 0 || counts.passed === 0);
  return { ...counts, failed: counts.failed + Number(unexplained), output };
}

const vitest =
  (project: string): Stage =>
  () => {
    const args = ['node_modules/vitest/vitest.mjs', 'run', `--project=${project}`, '--reporter=default'];
    return withReport(
      project,
      (report) => node([...args, '--reporter=json', `--outputFile.json=${report}`]),
      readVitestReport,
    );
  };

async function playwright(): Promise<Outcome> {
  const missing = await installBrowser();
  if (missing) return { passed: 0, failed: 0, notRun: [{ suite: 'e2e/browser', why: missing }], output: '' };
  const args = ['node_modules/@playwright/test/cli.js', 'test', '--reporter=list,json'];
  return withReport('browser', (report) => node(args, { PLAYWRIGHT_JSON_OUTPUT_FILE: report }), readPlaywrightReport);
}

export const STAGES = {
  lint: check('node_modules/@biomejs/biome/bin/biome', 'check', '--error-on-warnings', '--max-diagnostics=50'),
  types: check('node_modules/typescript/bin/tsc', '--project', 'tsconfig.json'),
  boundaries: check('--import', 'tsx', 'scripts/test/boundaries.ts'),
  unused: check('node_modules/knip/bin/knip.js', '--no-progress'),
  unit: vitest('unit'),
  integration: vitest('integration'),
  build: check('scripts/build.js'),
  browser: playwright,
  package: vitest('package'),
} satisfies Record<string, Stage>;

export type StageName = keyof typeof STAGES;

/**
 * Phases run in order. Within one, the lanes run side by side, each in order. The quick checks come first, so that
 * their errors are not buried. `package` takes minutes of both cores, so it runs only when it is asked for.
 */
export const PHASES: StageName[][][] = [
  [['types'], ['lint', 'boundaries', 'unused']],
  [
    ['build', 'browser'],
    ['unit', 'integration'],
  ],
  [['package']],
];
