import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import pg from 'pg';
import { tool } from './binaries';
import { afterExit, freePort } from './daemon';
import { until } from './until';

export interface Postgres {
  /** A new, empty database; answers its URL. */
  create(): Promise<string>;
  /** As in a crash: connections are cut, and the data stays. */
  kill(): Promise<void>;
  start(): Promise<void>;
  stop(): Promise<void>;
}

export async function query<T extends pg.QueryResultRow>(url: string, text: string): Promise<T[]> {
  const client = new pg.Client(url);
  await client.connect();
  return client
    .query<T>(text)
    .then(({ rows }) => rows)
    .finally(() => client.end());
}

/** PostgreSQL refuses to run as root. */
function unprivileged(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const id = (flag: string): number => Number(execFileSync('id', [flag, 'nobody']));
  return { uid: id('-u'), gid: id('-g') };
}

/** A real server on loopback, which cannot outlive this process. */
export async function startPostgres(): Promise<Postgres> {
  const [initdb, postgres, port] = [await tool('initdb'), await tool('postgres'), await freePort()];
  const dir = mkdtempSync(path.join(tmpdir(), 'headway-postgres-'));
  const user = unprivileged();
  if (user.uid !== undefined && user.gid !== undefined) chownSync(dir, user.uid, user.gid);
  const [data, log] = [path.join(dir, 'data'), path.join(dir, 'log')];
  const as = { ...user, cwd: dir, env: { ...process.env, LC_ALL: 'C' } };
  execFileSync(initdb, ['-D', data, '-U', 'headway', '--auth=trust', '--encoding=UTF8', '--no-sync'], as);
  const urlOf = (database: string): string => `postgres://headway@127.0.0.1:${port}/${database}`;
  let kill = async (): Promise<void> => {};
  let databases = 0;

  async function start(): Promise<void> {
    const settings = ['listen_addresses=127.0.0.1', 'unix_socket_directories=', 'fsync=off', `port=${port}`];
    const args = ['-D', data, ...settings.flatMap((setting) => ['-c', setting])];
    const child = spawn(postgres, args, { ...as, stdio: ['ignore', 'ignore', openSync(log, 'a')] });
    const dismissGuard = afterExit('kill -QUIT "$1"', String(child.pid));
    const exited = once(child, 'exit').finally(dismissGuard);
    kill = async () => {
      child.kill('SIGQUIT');
      await exited;
    };
    const answers = (): Promise<boolean> => query(urlOf('postgres'), 'SELECT 1').then(Boolean, () => false);
    await until(async () => child.exitCode !== null || (await answers()), 'PostgreSQL to start', 90_000);
    if (child.exitCode !== null) throw new Error(`postgres exited:\n${readFileSync(log, 'utf8').slice(-2000)}`);
  }

  await start();
  return {
    async create() {
      const name = `test_${++databases}`;
      await query(urlOf('postgres'), `CREATE DATABASE ${name}`);
      return urlOf(name);
    },
    kill: () => kill(),
    start,
    async stop() {
      await kill();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
