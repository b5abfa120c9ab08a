/** `npm run test:flux` */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { startVitest } from 'vitest/node';
import { stringify } from 'yaml';
import { messageOf } from '../../lib/errors/user-error';
import { runTool } from '../lab/binaries';
import { type RealLab, startRealLab } from '../lab/real/real-lab';

interface Flags {
  kubeconfig?: string;
  context: string[];
  controllers?: string;
  listen: string;
  record?: boolean;
  seeds?: number[];
}

declare module 'vitest' {
  interface ProvidedContext {
    flux: { kubeconfig: string; listen: string; ownLab: boolean; record: boolean; seeds: number[] };
  }
}

const NAMES = ['folly', 'offsite'];

function seedsIn(text: string): number[] {
  const [, from, to = from] = /^(\d{1,6})(?:-(\d{1,6}))?$/.exec(text) ?? [];
  if (!from || Number(to) < Number(from)) throw new InvalidArgumentError('Expected a range such as 1-200.');
  return Array.from({ length: Number(to) - Number(from) + 1 }, (_, at) => Number(from) + at);
}

const command = new Command('npm run test:flux --')
  .description("Runs Headway against Flux's real controllers: in a lab of its own, or on throwaway clusters.")
  .argument('[cases...]', 'the names of the cases to run (default: all)')
  .option('--controllers <folder>', "where Flux's controllers are (default: FLUX_CONTROLLERS, or PATH)")
  .addOption(new Option('--kubeconfig <file>', 'use clusters that have Flux installed').conflicts('controllers'))
  .option('--context <name>', 'such a cluster; some cases need two', (name, all: string[]) => [...all, name], [])
  .option('--listen <address>', 'the IPv4 address at which their Pods reach this machine', '127.0.0.1')
  .addOption(new Option('--record', 'write the recordings that npm test replays').conflicts('kubeconfig'))
  .addOption(
    new Option('--seeds <from-to>', 'play these seeds of the random case, in place of the others')
      .argParser(seedsIn)
      .conflicts(['record', 'kubeconfig']),
  )
  .parse();
const flags = command.opts<Flags>();

/** The chosen contexts alone, under the names that the cases use. */
async function renameContexts(file: string, contexts: string[], to: string): Promise<string> {
  const renamed = { clusters: [] as object[], users: [] as object[], contexts: [] as object[] };
  for (const [i, context] of contexts.entries()) {
    const view = ['config', 'view', '--minify', '--flatten', '--output=json', `--context=${context}`];
    const { clusters, users } = JSON.parse(await runTool('kubectl', [...view, `--kubeconfig=${file}`]));
    const [name, user] = [NAMES[i], users?.[0]?.user ?? {}];
    if (!user.token && !user['client-certificate-data']) {
      throw new Error(`The context ${context} must sign in with a token or a client certificate.`);
    }
    renamed.clusters.push({ name, cluster: clusters[0].cluster });
    renamed.users.push({ name, user });
    renamed.contexts.push({ name, context: { cluster: name, user: name } });
  }
  writeFileSync(to, stringify({ apiVersion: 'v1', kind: 'Config', ...renamed }), { mode: 0o600 });
  return to;
}

async function runSuite(kubeconfig: string, ownLab: boolean): Promise<boolean> {
  const named = command.args.map((name) => `^${name}:`);
  const vitest = await startVitest('test', [], {
    config: path.join(import.meta.dirname, 'vitest.config.ts'),
    watch: false,
    testNamePattern: named.join('|') || undefined,
    provide: {
      flux: { kubeconfig, listen: flags.listen, ownLab, record: flags.record ?? false, seeds: flags.seeds ?? [] },
    },
    maxConcurrency: NAMES.length,
  });
  const modules = vitest.state.getTestModules();
  const tests = modules.flatMap((module) => [...module.children.allTests()]);
  const count = (state: string): number => tests.filter((test) => test.result().state === state).length;
  const unknown = command.args.filter((name) => !tests.some((test) => test.name.startsWith(`${name}:`)));
  for (const name of unknown) console.error(`There is no case "${name}".`);
  for (const test of tests) {
    const result = test.result();
    if (result.state === 'skipped' && result.note) console.log(`${test.name.split(':')[0]}: ${result.note}`);
  }
  console.log(`${count('passed')} passed, ${count('failed')} failed, ${count('skipped')} skipped`);
  const broken = vitest.state.getUnhandledErrors().length + unknown.length > 0 || modules.some((each) => !each.ok());
  return count('passed') > 0 && !broken;
}

const { kubeconfig, context, controllers } = flags;
if (
  Boolean(kubeconfig) !== context.length > 0 ||
  context.length > NAMES.length ||
  new Set(context).size < context.length
) {
  command.error('--kubeconfig and one or two different --context go together: the suite never uses a current context.');
}
if (!kubeconfig && flags.listen !== '127.0.0.1')
  command.error('--listen goes with --kubeconfig: the lab stays on loopback.');

const dir = mkdtempSync(path.join(tmpdir(), 'headway-suite-'));
let lab: RealLab | undefined;
try {
  lab = kubeconfig ? undefined : await startRealLab({ controllers });
  const file = lab?.plane.kubeconfig ?? (await renameContexts(kubeconfig ?? '', context, path.join(dir, 'kubeconfig')));
  process.exitCode = (await runSuite(file, lab !== undefined)) ? 0 : 1;
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
} finally {
  await lab?.stop();
  rmSync(dir, { recursive: true, force: true });
}
