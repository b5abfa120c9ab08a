import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);
const CACHE = path.resolve(import.meta.dirname, '../../.cache/tools');

/** Ubuntu does not count: its `chromium` only installs a snap. */
export const isDebianRoot = (): boolean =>
  process.getuid?.() === 0 &&
  existsSync('/etc/os-release') &&
  /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'));

/** Test stages run side by side, and two updates of the package lists refuse each other, so `flock` queues them. */
export async function aptGet(args: string[], cwd?: string): Promise<void> {
  mkdirSync(CACHE, { recursive: true });
  const options = { cwd, env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' }, maxBuffer: 2 ** 26 };
  const apt = (...words: string[]) => run('flock', [path.join(CACHE, 'apt.lock'), 'apt-get', ...words], options);
  // One unreachable source fails the update and may not matter; if it does, the next command says so.
  if (process.getuid?.() === 0) await apt('update').catch(() => {});
  await apt(...args);
}

async function unpack(name: string, file: string, to: string): Promise<void> {
  const scratch = mkdtempSync(path.join(CACHE, `${name}-`));
  try {
    await aptGet(['download', name], scratch);
    await run('dpkg-deb', ['--extract', readdirSync(scratch)[0] ?? '', 'files'], { cwd: scratch });
    renameSync(path.join(scratch, 'files', file), to);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** From PATH, else out of Debian's package, which is only unpacked: installing it would start a Prometheus. */
export async function promtool(): Promise<string> {
  const cached = path.join(CACHE, 'promtool');
  const onPath = (process.env.PATH ?? '').split(path.delimiter).map((folder) => path.resolve(folder, 'promtool'));
  const found = [...onPath, cached].find(existsSync);
  if (found) return found;
  mkdirSync(CACHE, { recursive: true });
  // Since Debian 13 it has a package of its own.
  await unpack('prometheus', 'usr/bin/promtool', cached)
    .catch(() => unpack('promtool', 'usr/bin/promtool', cached))
    .catch((cause: unknown) => {
      throw new Error('promtool is not on PATH, and apt-get could not fetch it. Install Prometheus, which has it.', {
        cause,
      });
    });
  return cached;
}
