import { Command } from 'commander';
import { UserError } from '../files/user-error';
import type { Pages } from '../server/pages';
import { addDemoCommand } from './commands/demo';
import { addServeCommand } from './commands/serve';
import { VERSION } from './installation';

/** The command could not do its work at all, as opposed to finding that the fleet is not well. */
const EXIT_USAGE = 2;

export async function run(argv: string[], pages: Pages): Promise<void> {
  const program = new Command('headway')
    .description('Is main running everywhere, and if not, why not? A dashboard for Flux on several clusters.')
    .version(VERSION)
    .configureOutput({
      outputError: (text, write) =>
        write(
          `headway: ${text
            .replace(/^error: /, '')
            .trim()
            .replace('\n', ' ')}\n`,
        ),
    })
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT_USAGE));
  addServeCommand(program, pages);
  addDemoCommand(program, pages);

  try {
    await program.parseAsync(argv, { from: 'user' });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    console.error(`headway: ${error.message}`);
    process.exit(EXIT_USAGE);
  }
}
