import { copyFile, mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { Command, Option } from 'commander';
import { SCENARIO_NAMES } from '../../lib/demo/fleet/scenarios';
import { messageOf } from '../../lib/errors/user-error';
import { type LabOptions, startLab } from './lab';
import { type Running, startRealLabWithServers } from './real/with-servers';

interface Flags {
  real?: boolean;
  controllers?: string;
  load?: string;
  scenario?: LabOptions['scenario'];
  cluster: string[];
  git?: string;
  kubeconfig: string;
}

const scenarios = SCENARIO_NAMES.filter((name) => name !== 'dns-gone');

const flags = new Command('npm run lab --')
  .description("Real Kubernetes API servers on loopback, with Flux's controllers or a stand-in for them.")
  .addOption(new Option('--real', "run Flux's real controllers").conflicts(['load', 'scenario', 'git']))
  .addOption(
    new Option('--controllers <folder>', 'where they are (default: FLUX_CONTROLLERS, or PATH)').implies({ real: true }),
  )
  .option('--load <folder>', 'manifests to load: <cluster>.yaml goes to that cluster, other files to all')
  .addOption(
    new Option('--scenario <name>', "play one of the demo's scenarios")
      .choices(scenarios)
      .conflicts(['load', 'cluster', 'git']),
  )
  .option('--cluster <name...>', 'the clusters to start', ['folly', 'offsite'])
  .option('--git <path>', 'a local repository to serve as the source `infra`')
  .option('--kubeconfig <file>', 'where to write the kubeconfig', '.lab/kubeconfig')
  .parse()
  .opts<Flags>();

const interrupted = new Promise((resolve) => {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, resolve);
});

async function startWithStandIn({ cluster: clusters, load: folder, scenario, git }: Flags): Promise<Running> {
  const lab = await startLab({ clusters, folder, scenario, git: git && path.resolve(git), controllerManager: true });
  const lines = lab.clusters.map(
    ({ name, server, standIn }) => `${name}  ${server.server}  ${standIn.all().length} Flux objects`,
  );
  return { ...lab, lines };
}

try {
  console.log(`Starting ${flags.cluster.join(' and ')}…`);
  const lab = await (flags.real
    ? startRealLabWithServers({ clusters: flags.cluster, controllers: flags.controllers })
    : startWithStandIn(flags));
  const kubeconfig = path.resolve(flags.kubeconfig);
  try {
    await mkdir(path.dirname(kubeconfig), { recursive: true });
    await copyFile(lab.kubeconfig, kubeconfig);
    for (const line of lab.lines) console.log(`  ${line}`.trimEnd());
    console.log(`\n  npm start -- --kubeconfig ${kubeconfig}${lab.git.map((each) => ` --git ${each}`).join('')}`);
    console.log(`  flux --kubeconfig ${kubeconfig} --context ${flags.cluster[0]} get all -A\n\nCtrl-C stops the lab.`);
    await interrupted;
    await rm(kubeconfig, { force: true });
  } finally {
    await lab.stop();
  }
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
