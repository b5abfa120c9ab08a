import { copyFile, mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { Command, Option } from 'commander';
import { SCENARIO_NAMES } from '../../lib/demo/fleet/scenarios';
import { messageOf } from '../../lib/errors/user-error';
import { type LabOptions, startLab } from './lab';

const scenarios = SCENARIO_NAMES.filter((name) => name !== 'dns-gone');

const flags = new Command('npm run lab --')
  .description("Real Kubernetes API servers on loopback, with a stand-in for Flux's controllers.")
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
  .opts<{ load?: string; scenario?: LabOptions['scenario']; cluster: string[]; git?: string; kubeconfig: string }>();

const interrupted = new Promise((resolve) => {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, resolve);
});

try {
  console.log(`Starting ${flags.cluster.join(' and ')}…`);
  const { cluster: clusters, load: folder, scenario } = flags;
  const git = flags.git && path.resolve(flags.git);
  const lab = await startLab({ clusters, folder, scenario, git, controllerManager: true });
  const kubeconfig = path.resolve(flags.kubeconfig);
  try {
    await mkdir(path.dirname(kubeconfig), { recursive: true });
    await copyFile(lab.kubeconfig, kubeconfig);
    for (const { name, server, standIn } of lab.clusters) {
      console.log(`  ${name}  ${server.server}  ${standIn.all().length} Flux objects`);
    }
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
