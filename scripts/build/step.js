// This folder is plain JavaScript on Node's own modules, because it runs before anything is installed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const SIGNALS = /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP']);
const REMIND_EVERY_MS = 15_000;

/**
 * Runs a program to its end. A signal goes on to it, and then ends this process too.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnOptions} options
 * @returns {Promise<{ code: number, output: string }>}
 */
export async function runProgram(program, args, options) {
  const child = spawn(program, args, options);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk) => (output += chunk));
  /** @param {NodeJS.Signals} signal */
  const passOn = (signal) => {
    child.once('exit', () => process.exit(128 + constants.signals[signal]));
    child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, passOn);
  try {
    const [code] = await once(child, 'close');
    return { code: code ?? 1, output };
  } finally {
    for (const signal of SIGNALS) process.off(signal, passOn);
  }
}

/**
 * One step of the build, with its progress on stderr. Its own output is shown only if it fails, which ends the process.
 * @param {string} title
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnOptions} [options]
 */
export async function step(title, program, args, options = {}) {
  const started = Date.now();
  const seconds = () => `${Math.round((Date.now() - started) / 1000)} s`;
  console.error(`${title}…`);
  const reminder = setInterval(() => console.error(`  still at it, ${seconds()}`), REMIND_EVERY_MS);
  const { code, output } = await runProgram(program, args, {
    cwd: ROOT,
    stdio: ['ignore', 'pipe', 'pipe'],
    ...options,
  }).catch((error) => ({ code: 1, output: error.message }));
  clearInterval(reminder);
  if (code !== 0) {
    console.error(`${output.trim()}\nheadway: ${title.toLowerCase()} failed; the cause is above.`);
    process.exit(1);
  }
  console.error(`  done in ${seconds()}`);
}
