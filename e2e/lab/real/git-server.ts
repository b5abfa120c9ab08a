import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { type AddressInfo, createServer as createTcpServer, type Server, type Socket } from 'node:net';
import { devNull } from 'node:os';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import ssh2 from 'ssh2';

export type GitProtocol = 'http' | 'ssh';

export interface GitServer {
  /** Makes an empty repository whose branch is `main`, and returns its folder. */
  create(name: string): string;
  /** The URL without credentials, as a GitRepository names it. */
  url(name: string, protocol: GitProtocol): string;
  /** The keys of a GitRepository's Secret. */
  credentials(protocol: GitProtocol): Record<string, string>;
  /** Variables with which the git program signs in over both protocols, and reads nothing of the user's. */
  env: Record<string, string>;
  stop(): void;
}

const USER = 'git';
const NO_CONFIG = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
const SERVER_ENV = { ...process.env, ...NO_CONFIG };

export const newSshKey = (): ssh2.utils.KeyPairReturn => ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256 });

/** Smart HTTP, by git's own CGI program. */
async function serveHttp(root: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { pathname, search } = new URL(request.url ?? '', 'http://git');
  const env = {
    ...SERVER_ENV,
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: '1',
    REMOTE_USER: USER,
    REQUEST_METHOD: request.method,
    PATH_INFO: pathname,
    QUERY_STRING: search.slice(1),
    CONTENT_TYPE: request.headers['content-type'],
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    GIT_PROTOCOL: request.headers['git-protocol']?.toString(),
  };
  const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  request.pipe(backend.stdin).on('error', () => {});
  const output = await buffer(backend.stdout);
  const end = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, end).toString().split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4));
}

/** Accepts one key, and runs git's two transfer programs and nothing else. */
function serveSsh(root: string, publicKey: string, client: ssh2.Connection): void {
  const key = ssh2.utils.parseKey(publicKey) as ssh2.ParsedKey;
  client.on('error', () => {});
  client.on('authentication', (attempt) => {
    const known = attempt.method === 'publickey' && attempt.key.data.equals(key.getPublicSSH());
    const signed = known && (!attempt.signature || key.verify(attempt.blob as Buffer, attempt.signature) === true);
    if (signed) attempt.accept();
    else attempt.reject(['publickey']);
  });
  client.on('session', (accept) =>
    accept().on('exec', (acceptExec, reject, { command }) => {
      const [, program, name] = /^git-(upload-pack|receive-pack) '\/?([\w-]+\.git)'$/.exec(command) ?? [];
      if (!program || !name) return reject();
      const channel = acceptExec();
      const git = spawn('git', [program, path.join(root, name)], { env: SERVER_ENV });
      channel.pipe(git.stdin).on('error', () => {});
      git.stdout.pipe(channel, { end: false });
      git.stderr.pipe(channel.stderr, { end: false });
      git.on('close', (code) => {
        channel.exit(code ?? 1);
        channel.end();
      });
    }),
  );
}

async function listenOn(server: Server, host: string): Promise<{ address: string; close(): void }> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  await once(server.listen(0, host), 'listening');
  return {
    address: `${host}:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Serves the repositories under `dir` over smart HTTP with a password, and over ssh with a key. */
export async function startGitServer(dir: string, host: string): Promise<GitServer> {
  const root = path.join(dir, 'repositories');
  mkdirSync(root, { recursive: true });
  const password = randomBytes(12).toString('hex');
  const hostKey = newSshKey();
  const userKey = newSshKey();

  const http = await listenOn(
    createServer((request, response) => {
      if (request.headers.authorization === `Basic ${btoa(`${USER}:${password}`)}`) {
        serveHttp(root, request, response).catch(() => response.destroy());
      } else {
        response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end('Invalid username or password.');
      }
    }),
    host,
  );
  const sshServer = new ssh2.Server({ hostKeys: [hostKey.private] }, (client) =>
    serveSsh(root, userKey.public, client),
  );
  const ssh = await listenOn(
    createTcpServer((socket) => sshServer.injectSocket(socket)),
    host,
  );

  const knownHosts = `[${ssh.address.replace(':', ']:')} ${hostKey.public}\n`;
  const write = (name: string, content: string): string => {
    writeFileSync(path.join(dir, name), content, { mode: 0o600 });
    return path.join(dir, name);
  };
  const store = write('git-credentials', `http://${USER}:${password}@${http.address}\n`);
  const sshOptions = `-i ${write('identity', userKey.private)} -o UserKnownHostsFile=${write('known_hosts', knownHosts)}`;
  const config = `[credential]\nhelper = store --file ${store}\n[core]\nsshCommand = ssh -F none -o IdentitiesOnly=yes ${sshOptions}\n`;
  return {
    create(name) {
      const folder = path.join(root, `${name}.git`);
      execFileSync('git', ['init', '--quiet', '--bare', '--initial-branch=main', folder], { env: SERVER_ENV });
      return folder;
    },
    url: (name, protocol) =>
      `${protocol === 'ssh' ? `ssh://${USER}@${ssh.address}` : `http://${http.address}`}/${name}.git`,
    credentials: (protocol): Record<string, string> =>
      protocol === 'ssh' ? { identity: userKey.private, known_hosts: knownHosts } : { username: USER, password },
    env: { ...NO_CONFIG, GIT_CONFIG_GLOBAL: write('gitconfig', config) },
    stop() {
      http.close();
      ssh.close();
    },
  };
}
