/** `npm test [-- STAGE…]` */
import { type Outcome, summarise } from './outcome';
import { PHASES, STAGES, type StageName } from './stages';

const ALL = Object.keys(STAGES);
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !ALL.includes(name));
if (unknown) {
  console.error(`npm test: no stage "${unknown}"; there are ${ALL.join(', ')}.`);
  process.exit(2);
}
const chosen = new Set(asked.length > 0 ? asked : ALL.filter((name) => name !== 'package'));
if (chosen.has('browser')) chosen.add('build');

const outcomes = new Map<StageName, Outcome>();
const since = (start: number): string => `${Math.round((Date.now() - start) / 1000)} s`;

async function runLane(lane: StageName[]): Promise<void> {
  for (const name of lane.filter((each) => chosen.has(each))) {
    if (name === 'browser' && outcomes.get('build')?.failed) {
      console.log(`${name.padEnd(12)} not run, since the build failed`);
      continue;
    }
    const start = Date.now();
    console.log(`${name.padEnd(12)} started`);
    const outcome = await STAGES[name]();
    outcomes.set(name, outcome);
    const { passed, failed, notRun, output } = outcome;
    if (failed > 0) console.log(`\n${output.trim()}\n`);
    const verdict = failed > 0 ? `FAILED ${failed} of ${passed + failed}` : notRun.length > 0 ? 'incomplete' : 'ok';
    console.log(
      `${name.padEnd(12)} ${verdict}${failed === 0 && passed > 1 ? `, ${passed} tests` : ''} (${since(start)})`,
    );
  }
}

const start = Date.now();
for (const lanes of PHASES) await Promise.all(lanes.map(runLane));
const { lines, ok } = summarise([...outcomes.values()], !['', 'false', '0'].includes(process.env.CI ?? ''));
console.log([`\nIn all ${since(start)}.`, ...lines].join('\n'));
process.exitCode = ok ? 0 : 1;
