import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** The holder touches its lock every second, so a process id that was used again cannot keep it. */
const ABANDONED_AFTER_MS = 60_000;

/** @param {unknown} error */
const codeOf = (error) => /** @type {NodeJS.ErrnoException} */ (error).code;

/** @param {string} file */
function create(file) {
  try {
    writeFileSync(file, String(process.pid), { flag: 'wx' });
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

/** @param {string} file */
function isAbandoned(file) {
  try {
    const pid = Number(readFileSync(file, 'utf8'));
    if (pid > 0) process.kill(pid, 0);
    return Date.now() - statSync(file).mtimeMs > ABANDONED_AFTER_MS;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

/**
 * Only one waiter may clear a lock, or the second would remove the one that the first has just taken.
 * @param {string} file
 */
function clearIfAbandoned(file) {
  const turn = `${file}.clearing`;
  if (isAbandoned(turn)) rmSync(turn, { force: true });
  if (!create(turn)) return;
  if (isAbandoned(file)) rmSync(file, { force: true });
  rmSync(turn, { force: true });
}

/**
 * Lets one process at a time do the work.
 * @param {string} file
 * @param {() => Promise<void>} work
 */
export async function withLock(file, work) {
  mkdirSync(dirname(file), { recursive: true });
  for (let tries = 0; !create(file); tries++) {
    if (tries === 2) console.error('Waiting for another build in this folder…');
    clearIfAbandoned(file);
    await sleep(200);
  }
  const touch = setInterval(() => writeFileSync(file, String(process.pid)), 1000);
  const release = () => rmSync(file, { force: true });
  process.once('exit', release);
  try {
    await work();
  } finally {
    clearInterval(touch);
    process.off('exit', release);
    release();
  }
}
