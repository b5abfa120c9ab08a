import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Daemon {
  signal(signal: NodeJS.Signals): void;
  /** SIGKILL, and waits until it is gone. */
  kill(): Promise<void>;
  /** Polls until `ready` holds. Fails with the end of the log if the program exits first. */
  waitUntil(ready: () => Promise<boolean>): Promise<void>;
}

const START_TIMEOUT_MS = 150_000;

/** Runs a shell script once this process has ended, even by SIGKILL: the script waits for our pipe to close. */
export function afterExit(script: string, argument: string): () => void {
  const guard = spawn('/bin/sh', ['-c', `read _; ${script}`, 'guard', argument], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  guard.unref();
  (guard.stdin as Socket).unref();
  return () => guard.kill('SIGKILL');
}

/** Starts a server that cannot outlive this process. Given `env`, it inherits no variable. */
export function startDaemon(program: string, args: string[], logFile: string, env?: Record<string, string>): Daemon {
  const log = openSync(logFile, 'a');
  const child = spawn(program, args, { stdio: ['ignore', log, log], env: env as NodeJS.ProcessEnv });
  closeSync(log);
  const dismissGuard = afterExit('kill -9 "$1"', String(child.pid));
  let running = true;
  const exited = once(child, 'exit')
    .catch(() => {})
    .then(() => {
      running = false;
      dismissGuard();
    });
  return {
    signal: (signal) => void child.kill(signal),
    async kill() {
      child.kill('SIGKILL');
      await exited;
    },
    async waitUntil(ready) {
      const deadline = Date.now() + START_TIMEOUT_MS;
      while (!(await ready().catch(() => false))) {
        if (!running || Date.now() > deadline) {
          const outcome = running ? 'did not become ready' : 'exited';
          throw new Error(`${path.basename(program)} ${outcome}:\n${readFileSync(logFile, 'utf8').slice(-2000)}`);
        }
        await sleep(100);
      }
    },
  };
}

/** Below the ephemeral range, so that no outgoing connection takes it while its server restarts. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(12_000, 32_000);
    const probe = createServer().listen(port, '127.0.0.1');
    try {
      await once(probe, 'listening');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') continue;
      throw error;
    }
    await once(probe.close(), 'close');
    return port;
  }
}
