import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { backUp } from '../../db/backup';
import { databaseAddress } from '../../db/open';
import { UserError } from '../../errors/user-error';
import { expandHome } from '../../files/text-file';
import { addSettingFlags, loadSettings } from '../settings/load';

export function addBackupCommand(program: Command): void {
  const command = program
    .command('backup')
    .description('Write a consistent copy of the SQLite database; the server may be running')
    .argument('<file>', 'Where to write it; it must not exist yet')
    .option('--json', 'Print the result as JSON')
    .addHelpText('after', '\nTo restore, stop Headway and put the copy, named headway.db, in an empty data folder.');
  addSettingFlags(command, ['dataDir']).action(async (given: string, { json, ...flags }) => {
    const place = databaseAddress(loadSettings(flags));
    if (place.provider !== 'sqlite')
      throw new UserError("DATABASE_URL selects PostgreSQL: back that up with pg_dump or your operator's own backups.");
    const file = resolve(expandHome(given));
    await backUp(place.file, file);
    const bytes = statSync(file).size;
    console.log(
      json ? JSON.stringify({ file, bytes }) : `Backed up ${place.file} to ${file} (${(bytes / 1e6).toFixed(1)} MB).`,
    );
  });
}
