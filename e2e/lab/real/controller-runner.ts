import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { KubeObject } from '../../../lib/demo/cluster';
import { record, records, texts } from '../../../lib/formats/json';
import { kubeconfigText, type LabCluster } from '../control-plane';
import { type Daemon, freePort, startDaemon } from '../daemon';
import type { ControllerName, Controllers } from './controllers';
import type { PodRunner } from './kubelet';

const TOKEN_SECONDS = 7 * 86_400;
const WAITS_FOR_DEPENDENCIES = ['source-controller', 'kustomize-controller', 'helm-controller'];

/** Go sends all but loopback to the proxy, where nothing listens, so that a manifest's URL does not lead outside. */
const NO_NETWORK = {
  HTTP_PROXY: 'http://127.0.0.1:1',
  HTTPS_PROXY: 'http://127.0.0.1:1',
  ALL_PROXY: 'socks5://127.0.0.1:1',
  NO_PROXY: '127.0.0.1,localhost',
  AWS_EC2_METADATA_DISABLED: 'true',
};

const freeAddress = async (): Promise<string> => `127.0.0.1:${await freePort()}`;

/**
 * Runs each controller's Pod as a process, with the Pod's flags and ServiceAccount. Scaling a controller's Deployment
 * down, or deleting its Pod, therefore kills the process, and patching its flags restarts it with them.
 */
export class ControllerRunner implements PodRunner {
  private readonly running = new Map<ControllerName, { uid?: string; daemon: Daemon }>();
  /** The address that a controller serves on stays through its restarts, as its Service would. */
  private readonly addresses = new Map<ControllerName, Promise<string>>();
  private stopped = false;

  constructor(
    private readonly cluster: LabCluster,
    private readonly controllers: Controllers,
    private readonly dir: string,
  ) {}

  async start(pod: KubeObject): Promise<void> {
    const { containers, serviceAccountName } = record(pod.spec);
    const [container = {}] = records(containers);
    const name = /^ghcr\.io\/fluxcd\/([\w-]+):/.exec(String(container.image))?.[1] as ControllerName;
    const program = this.controllers.programs.get(name);
    if (!program) return;
    const { uid, namespace = '' } = pod.metadata;
    const home = path.join(this.dir, this.cluster.name, pod.metadata.name);
    await mkdir(path.join(home, 'data'), { recursive: true });
    const KUBECONFIG = path.join(home, 'kubeconfig');
    const token = await this.tokenOf(namespace, String(serviceAccountName));
    await writeFile(KUBECONFIG, kubeconfigText([this.cluster], name, token), { mode: 0o600 });
    const health = await freeAddress();
    // Of two flags with one name, the last counts.
    const args = [...texts(container.args), `--health-addr=${health}`, ...(await this.flagsOf(name, home))];
    const env = { ...NO_NETWORK, KUBECONFIG, HOME: home, TMPDIR: home, RUNTIME_NAMESPACE: namespace };

    // The old and the new Pod of a rolling update would need the same port.
    await this.running.get(name)?.daemon.kill();
    if (this.stopped) return;
    const daemon = startDaemon(program, args, path.join(this.dir, `${this.cluster.name}-${name}.log`), env);
    this.running.set(name, { uid, daemon });
    await daemon.waitUntil(async () => (await fetch(`http://${health}/readyz`)).ok);
  }

  async stop({ metadata }: KubeObject): Promise<void> {
    for (const { uid, daemon } of this.running.values()) if (uid === metadata.uid) await daemon.kill();
  }

  async stopAll(): Promise<void> {
    this.stopped = true;
    await Promise.all([...this.running.values()].map(({ daemon }) => daemon.kill()));
  }

  private async tokenOf(namespace: string, account: string): Promise<string> {
    const { status } = await this.cluster.request<{ status: { token: string } }>(
      'POST',
      `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`,
      { spec: { expirationSeconds: TOKEN_SECONDS } },
    );
    return status.token;
  }

  private addressOf(name: ControllerName): Promise<string> {
    const address = this.addresses.get(name) ?? freeAddress();
    this.addresses.set(name, address);
    return address;
  }

  /** By default a controller listens on every interface, and reaches the others by the cluster's DNS. */
  private async flagsOf(name: ControllerName, home: string): Promise<string[]> {
    const own = await this.addressOf(name);
    const data = `--storage-path=${path.join(home, 'data')}`;
    // Without an election, a restarted controller need not wait for the old lease to end.
    const flags = ['--metrics-addr=0', '--enable-leader-election=false'];
    if (name === 'notification-controller') {
      return [...flags, `--events-addr=${own}`, `--receiverAddr=${await freeAddress()}`];
    }
    const notifies = this.controllers.programs.has('notification-controller');
    flags.push(`--events-addr=${notifies ? `http://${await this.addressOf('notification-controller')}/` : ''}`);
    if (name.startsWith('source-')) flags.push(data, `--storage-addr=${own}`, `--storage-adv-addr=${own}`);
    if (name === 'image-reflector-controller') flags.push(data);
    if (name === 'kustomize-controller') flags.push('--no-remote-bases=true');
    if (WAITS_FOR_DEPENDENCIES.includes(name)) flags.push('--requeue-dependency=2s');
    return flags;
  }
}
