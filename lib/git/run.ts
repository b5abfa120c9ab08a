import { spawn } from 'node:child_process';
import { dirname } from 'node:path';
import { codeOf } from '../errors/user-error';
import { redactText } from '../flux/redact';

const TIMEOUT_MS = 120_000;
const MAX_OUTPUT_BYTES = 256 * 2 ** 20;
/** Set when Headway is started from a git hook, they would point git at another repository. */
const FOREIGN = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|NAMESPACE|PREFIX)$/;

export interface RunOptions {
  /** Lines for git's input. Object names go here, never among the arguments. */
  input?: string[];
  timeoutMs?: number;
}

export type Git = (args: string[], options?: RunOptions) => Promise<Buffer>;

/** Runs git in one repository, with the operator's own configuration and credentials, and never a prompt. */
export function gitIn(folder: string, signal: AbortSignal): Git {
  const inherited = Object.entries(process.env).filter(([name]) => !FOREIGN.test(name));
  const env = {
    ...(Object.fromEntries(inherited) as NodeJS.ProcessEnv),
    GIT_TERMINAL_PROMPT: '0',
    GCM_INTERACTIVE: 'never',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_CEILING_DIRECTORIES: dirname(folder),
    LC_ALL: 'C',
  };
  return (args, { input = [], timeoutMs = TIMEOUT_MS } = {}) =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      // In a session of its own, ssh finds no terminal to ask on, and ends with git.
      const grouped = process.platform !== 'win32';
      const child = spawn('git', ['-C', folder, ...args], { env, detached: grouped, windowsHide: true });
      const chunks: Buffer[] = [];
      let [size, stderr] = [0, ''];
      const end = (why: string): void => {
        reject(new Error(why));
        try {
          if (child.pid) process.kill(grouped ? -child.pid : child.pid);
        } catch {
          // It has ended by itself.
        }
      };
      const timer = setTimeout(() => end(`git did not finish within ${timeoutMs / 1000} s`), timeoutMs);
      const abort = (): void => end('git was stopped');
      signal.addEventListener('abort', abort);
      child.stdout.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size > MAX_OUTPUT_BYTES) end('git answered with more than 256 MB');
        else chunks.push(chunk);
      });
      child.stderr.on('data', (chunk: Buffer) => {
        if (stderr.length < 8192) stderr += chunk.toString();
      });
      child.on('error', (error) =>
        reject(codeOf(error) === 'ENOENT' ? new Error('the git program is not installed') : error),
      );
      child.on('close', (code) => {
        clearTimeout(timer);
        signal.removeEventListener('abort', abort);
        if (code === 0) resolve(Buffer.concat(chunks));
        else reject(new Error(causeIn(stderr) ?? `git ended with code ${code}`));
      });
      // Git may end before it has read its input; its exit code says why.
      child.stdin.on('error', () => {});
      child.stdin.end(input.map((line) => `${line}\n`).join(''));
    });
}

/** The first line that is no aside names the cause; what follows is advice. */
function causeIn(stderr: string): string | undefined {
  const line = stderr.split(/\r?\n/).find((each) => each.trim() !== '' && !/^(warning|hint):/i.test(each));
  return line && redactText(line.replace(/^(fatal|error): /, '').trim()).slice(0, 300);
}
