import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { devNull } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';

const AUTHOR = { NAME: 'Platform Team', EMAIL: 'platform@example.com' };
const ENV = {
  ...process.env,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: '1',
  ...Object.fromEntries(
    ['AUTHOR', 'COMMITTER'].flatMap((role) =>
      Object.entries(AUTHOR).map(([key, value]) => [`GIT_${role}_${key}`, value]),
    ),
  ),
};

/** A real repository with a branch `main`, changed with the git program. */
export class GitRepo {
  constructor(readonly dir: string) {
    mkdirSync(dir, { recursive: true });
    this.git(['init', '--quiet', '--initial-branch=main', '--template=']);
  }

  git(args: string[], { input, at }: { input?: string; at?: number } = {}): string {
    const env = at ? { ...ENV, GIT_COMMITTER_DATE: `${Math.floor(at / 1000)} +0000` } : ENV;
    return execFileSync('git', ['-C', this.dir, ...args], { env, input, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  get head(): string {
    return this.git(['rev-parse', 'HEAD']);
  }

  /** Null removes a file. Gives the new commit. */
  commit(subject: string, files: Record<string, string | null>, at?: number): string {
    for (const [name, content] of Object.entries(files)) {
      const file = path.join(this.dir, name);
      mkdirSync(path.dirname(file), { recursive: true });
      if (content === null) rmSync(file);
      else writeFileSync(file, content);
    }
    this.git(['add', '--all']);
    this.git(['commit', '--quiet', '--allow-empty', '--file=-'], { input: subject, at });
    return this.head;
  }

  /** Serves it on loopback over git's plain HTTP protocol. While `down`, every request gets a 503. */
  async serve() {
    const state = { down: false, paths: [] as string[] };
    const server = createServer(async (request, response) => {
      const { pathname } = new URL(request.url ?? '', 'http://git');
      state.paths.push(pathname);
      if (state.down || !pathname.startsWith('/infra.git/')) return response.writeHead(state.down ? 503 : 404).end();
      if (pathname.endsWith('/info/refs')) await promisify(execFile)('git', ['-C', this.dir, 'update-server-info']);
      createReadStream(path.join(this.dir, '.git', pathname.slice('/infra.git/'.length)))
        .on('error', () => response.writeHead(404).end())
        .pipe(response);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/infra.git`;
    return Object.assign(state, { url, stop: () => void server.close().closeAllConnections() });
  }
}

export const overlay = (...resources: string[]): string => `resources: ${JSON.stringify(resources)}\n`;
