/** What Flux reads from outside a cluster: git, a Helm repository, an OCI registry, a bucket and a SOPS key. */
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { stringify } from 'yaml';
import { runTool, tool } from '../binaries';
import { type Daemon, freePort, startDaemon } from '../daemon';
import { dockerRegistry } from '../debian';
import { type GitServer, startGitServer } from './git-server';

export interface AgeKey {
  recipient: string;
  identity: string;
}

export interface Servers {
  git: GitServer;
  /** `folder` is served at `url`. */
  charts: { url: string; folder: string };
  /** The registry's host and port. It speaks plain HTTP. */
  registry: string;
  /** Each folder in `folder` is a bucket. */
  buckets: { endpoint: string; folder: string; accesskey: string; secretkey: string };
  age: AgeKey & { file: string };
  stop(): Promise<void>;
}

export async function newAgeKey(): Promise<AgeKey> {
  const identity = await runTool('age-keygen', []);
  return { identity, recipient: /age1\w+/.exec(identity)?.[0] ?? '' };
}

/** Encrypts a Secret's values, as Flux's guide has it. */
export async function encrypt(file: string, { recipient }: AgeKey): Promise<string> {
  await runTool('sops', ['encrypt', `--age=${recipient}`, '--encrypted-regex=^(data|stringData)$', '--in-place', file]);
  return readFile(file, 'utf8');
}

/** `host` is the one address that they listen on, and that their URLs name. */
export async function startServers(dir: string, host = '127.0.0.1'): Promise<Servers> {
  const daemons: Daemon[] = [];
  const place = async (name: string): Promise<{ folder: string; address: string }> => {
    await mkdir(path.join(dir, name), { recursive: true });
    return { folder: path.join(dir, name), address: `${host}:${await freePort()}` };
  };
  const serve = async (program: string, args: string[], at: { folder: string; address: string }): Promise<void> => {
    const daemon = startDaemon(program, args, `${at.folder}.log`, { HOME: dir });
    daemons.push(daemon);
    await daemon.waitUntil(() => fetch(`http://${at.address}/`).then(() => true));
  };
  const [charts, registry, buckets] = [await place('charts'), await place('registry'), await place('buckets')];
  const keys = { accesskey: 'lab', secretkey: 'lab-bucket-key' };

  const rclone = await tool('rclone');
  // Rclone would otherwise not see a new file for five minutes.
  const serving = ({ folder, address }: typeof charts): string[] => [folder, `--addr=${address}`, '--dir-cache-time=0'];
  await writeFile(path.join(charts.folder, 'index.yaml'), stringify({ apiVersion: 'v1', entries: {} }));
  await serve(rclone, ['serve', 'http', ...serving(charts)], charts);
  await serve(rclone, ['serve', 's3', ...serving(buckets), `--auth-key=${keys.accesskey},${keys.secretkey}`], buckets);
  const config = { version: 0.1, storage: { filesystem: { rootdirectory: registry.folder } } };
  await writeFile(`${registry.folder}.yaml`, stringify({ ...config, http: { addr: registry.address } }));
  await serve(await dockerRegistry(), ['serve', `${registry.folder}.yaml`], registry);

  const age = { ...(await newAgeKey()), file: path.join(dir, 'age.agekey') };
  await writeFile(age.file, age.identity, { mode: 0o600 });
  const git = await startGitServer(path.join(dir, 'git'), host);
  return {
    git,
    charts: { url: `http://${charts.address}`, folder: charts.folder },
    registry: registry.address,
    buckets: { endpoint: buckets.address, folder: buckets.folder, ...keys },
    age,
    async stop() {
      git.stop();
      await Promise.all(daemons.map((daemon) => daemon.kill()));
    },
  };
}
