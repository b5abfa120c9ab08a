/** The demo's clusters alone, in a process of their own. Prints one line of JSON, `{kubeconfig, git}`, once they serve. */
import { tmpdir } from 'node:os';
import { Command } from 'commander';
import { messageOf } from '../errors/user-error';
import { type DemoOptions, startDemo } from './demo';

const options = new Command()
  .option('--dir <folder>', 'where to keep the kubeconfig and the repository', tmpdir())
  .option('--scenario <name>', 'a named scenario')
  .option('--clusters <count>', 'clusters in a sized fleet', Number)
  .option('--objects <count>', 'Flux objects in a sized fleet', Number)
  .option('--changes-per-second <count>', 'changes of status across the fleet', Number)
  .option('--seed <number>', 'seeds all that is random', Number)
  .parse()
  .opts<DemoOptions>();

const interrupted = new Promise((resolve) => {
  for (const event of ['SIGINT', 'SIGTERM', 'disconnect']) process.once(event, resolve);
});

try {
  const { kubeconfig, git, stop } = await startDemo({ ...options, onError: console.error });
  console.log(JSON.stringify({ kubeconfig, git }));
  await interrupted;
  await stop();
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
if (process.connected) process.disconnect?.();
