import { diagnose } from '../../lib/analysis/diagnosis/diagnose';
import { type Case, casesOf, stage } from '../../lib/analysis/diagnosis/fixtures';
import { RULES } from '../../lib/analysis/diagnosis/registry';
import { redactText } from '../../lib/flux/redact';

interface WorstCase {
  /** On 32 KiB, Flux's bound on a message. */
  worstMs: number;
  /** The time on four times as much over the time on 32 KiB: 4 is linear, 16 quadratic. */
  growth: number;
  repeated: string;
}

export interface DiagnosisMeasurement {
  inputs: number;
  /** The mean over the rules' own cases, redaction included. */
  typicalMs: number;
  diagnosis: WorstCase;
  redaction: WorstCase;
}

const SIZE = 32_768;
const FILLERS = [
  ...'aA "\'\\/[{:.-@',
  'A/',
  '://',
  '://a:',
  '?token',
  'eyJ',
  'token=',
  'token: "',
  'Bearer ',
  'Invalid value: ',
  'Value: ',
  'key "',
  "at '/",
  '-----BEGIN ',
];

const repeat = (unit: string, size: number): string => unit.repeat(Math.ceil(size / unit.length)).slice(0, size);

function fastestOf(runs: number, work: () => unknown): number {
  const times = Array.from({ length: runs }, () => {
    const start = performance.now();
    work();
    return performance.now() - start;
  });
  return Math.min(...times);
}

/** A pattern is slowest where it begins again and again and never ends, so each run of three words is repeated alone. */
function unfinishedPhrases(cases: Case[]): string[] {
  const phrases = cases.flatMap(({ message }) =>
    message.split(' ').map((_, at, words) => `${words.slice(at, at + 3).join(' ')} `),
  );
  return [...new Set([...FILLERS, ...phrases])];
}

function worstCase(units: string[], prepare: (message: string) => () => unknown): WorstCase {
  const timed = (unit: string, size: number, runs: number): number => fastestOf(runs, prepare(repeat(unit, size)));
  const suspects = units
    .map((unit) => ({ unit, ms: timed(unit, SIZE, 1) }))
    .sort((a, b) => b.ms - a.ms)
    .slice(0, 30);
  const [worst = { unit: '', ms: 0 }] = suspects
    .map(({ unit }) => ({ unit, ms: timed(unit, SIZE, 5) }))
    .sort((a, b) => b.ms - a.ms);
  return {
    worstMs: +worst.ms.toFixed(2),
    growth: +(timed(worst.unit, 4 * SIZE, 5) / worst.ms).toFixed(1),
    repeated: worst.unit,
  };
}

export function benchDiagnosis(): DiagnosisMeasurement {
  const cases = RULES.flatMap(({ cause }) => casesOf(cause));
  const units = unfinishedPhrases(cases);
  const kinds = ['Kustomization', 'HelmRelease', 'GitRepository'].map((kind) =>
    stage({ of: `${kind} Failed`, message: '' }),
  );
  const typicalMs = fastestOf(5, () => cases.map((each) => diagnose(...stage(each)))) / cases.length;
  return {
    inputs: units.length,
    typicalMs: +typicalMs.toFixed(3),
    // The three kinds together, which between them reach every rule.
    diagnosis: worstCase(
      units,
      (message) => () =>
        kinds.map(([object, assessment, surroundings]) => diagnose(object, { ...assessment, message }, surroundings)),
    ),
    redaction: worstCase(units, (message) => () => redactText(message)),
  };
}
