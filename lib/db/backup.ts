import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { codeOf, messageOf, UserError } from '../errors/user-error';
import { MIGRATIONS_TABLE } from './migrations';
import { inspect, readOnly } from './sqlite-file';

/** Copies the database as it is at one moment, whether or not a server is writing. The copy appears whole or not at all. */
export async function backUp(file: string, target: string): Promise<void> {
  if (!existsSync(file)) throw new UserError(`There is no database at ${file}. Give the server's --data-dir.`);
  const taken = new UserError(`${target} exists already, and a backup never overwrites. Choose another name.`);
  if (existsSync(target)) throw taken;
  const partial = `${target}.${process.pid}.partial`;
  try {
    // Like the database, the copy holds sessions.
    writeFileSync(partial, '', { mode: 0o600 });
  } catch (error) {
    const why = codeOf(error) === 'ENOENT' ? 'its folder does not exist' : messageOf(error);
    throw new UserError(`Cannot write ${target}: ${why}.`);
  }
  try {
    await readOnly(file, async (client) => {
      await client.execute(`SELECT 1 FROM stored."${MIGRATIONS_TABLE}"`);
      await client.execute('VACUUM stored INTO ?', [partial]).catch((error: unknown) => {
        throw /^SQLITE_(FULL|IOERR)/.test(codeOf(error) ?? '')
          ? new UserError(`Cannot write ${target}: the disk is full.`)
          : error;
      });
    });
    await inspect(partial);
    if (existsSync(target)) throw taken;
    renameSync(partial, target);
  } finally {
    rmSync(partial, { force: true });
  }
}
