import { randomBytes } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { stringify } from 'yaml';
import { type AdminRequest, adminRequest, type Endpoint } from './admin-request';
import { tool } from './binaries';
import { type Certificate, issueCertificate } from './certificates';
import { fluxCrds, installCrds } from './crds';
import { afterExit, type Daemon, freePort, startDaemon } from './daemon';
import { startEtcd } from './etcd';

export interface ControlPlaneOptions {
  clusters?: string[];
  /** Runs the controllers that deletion needs; with `workloads`, also those that make Pods. */
  controllerManager?: boolean | 'workloads';
  /** Users with no permission until a test binds a role, each with its groups. */
  users?: Record<string, string[]>;
  /** Whether to install Flux's CRDs. */
  crds?: boolean;
  apiServerFlags?: string[];
}

export interface LabCluster extends Endpoint {
  name: string;
  /** As cluster administrator, like `token`. */
  request: AdminRequest;
  /** Stores objects in etcd as they are, by `[group/]plural/namespace/name`: far quicker than a request for each. */
  plant(objects: [path: string, object: object][]): Promise<void>;
  kill(): Promise<void>;
  freeze(): void;
  thaw(): void;
  /** Kills it if it runs, and starts it on the same port and data. */
  restart(): Promise<void>;
}

export interface ControlPlane {
  /** A scratch folder, removed by `stop`. */
  dir: string;
  /** An administrator's kubeconfig with one context for each cluster. */
  kubeconfig: string;
  clusters: LabCluster[];
  cluster(name: string): LabCluster;
  /** Signs the servers' certificates, and client certificates that they accept. */
  authority: Certificate;
  /** The token of one of `users`; it is good on every cluster. */
  tokenOf(user: string): string;
  /** Writes a kubeconfig for one of `users` and returns its path. */
  kubeconfigOf(user: string): Promise<string>;
  compact(): Promise<void>;
  stop(): Promise<void>;
}

const ADMIN = 'admin';
const CONTROLLERS = 'namespace,garbagecollector,pvc-protection,pv-protection,clusterrole-aggregation';
const WORKLOAD_CONTROLLERS =
  'deployment,replicaset,statefulset,daemonset,job,ttl-after-finished,resourcequota,serviceaccount,horizontalpodautoscaling';

function lookUp<T>(entries: Map<string, T>, name: string): T {
  const entry = entries.get(name);
  if (entry === undefined) throw new Error(`The lab has no "${name}", only ${[...entries.keys()].join(', ')}.`);
  return entry;
}

export const kubeconfigText = (clusters: LabCluster[], user: string, token: string): string =>
  stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': clusters[0]?.name,
    clusters: clusters.map(({ name, server, ca }) => ({
      name,
      cluster: { server, 'certificate-authority-data': btoa(ca) },
    })),
    users: [{ name: user, user: { token } }],
    contexts: clusters.map(({ name }) => ({ name, context: { cluster: name, user } })),
  });

/** One etcd and a real kube-apiserver for each cluster, on loopback. Throws `MissingToolError` without the programs. */
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  const { clusters: names = ['folly', 'offsite'], users = {}, apiServerFlags = [] } = options;
  const apiServer = await tool('kube-apiserver');
  const crds = options.crds === false ? [] : await fluxCrds();
  const dir = await mkdtemp(path.join(tmpdir(), 'headway-lab-'));
  const dismissCleanUp = afterExit('sleep 1; rm -rf "$1"', dir);
  const daemons: Daemon[] = [];
  let stopped = false;

  async function write(name: string, content: string): Promise<string> {
    await writeFile(path.join(dir, name), content, { mode: 0o600 });
    return path.join(dir, name);
  }
  function start(program: string, args: string[], log: string): Daemon {
    if (stopped) throw new Error('The lab has stopped.');
    const daemon = startDaemon(program, args, path.join(dir, log));
    daemons.push(daemon);
    return daemon;
  }
  async function stop(): Promise<void> {
    stopped = true;
    await Promise.all(daemons.map((daemon) => daemon.kill()));
    await rm(dir, { recursive: true, force: true });
    dismissCleanUp();
  }

  try {
    const etcd = await startEtcd(dir);
    daemons.push(etcd.daemon);
    const groups = Object.entries({ ...users, [ADMIN]: ['system:masters'] });
    const tokens = new Map(groups.map(([user]) => [user, randomBytes(16).toString('hex')]));
    const tokenRows = groups.map(([user, of]) => `${tokens.get(user)},${user},${user}${of.length ? `,"${of}"` : ''}\n`);
    const authority = issueCertificate({ commonName: 'headway-lab', authority: true });
    const serving = issueCertificate({ commonName: 'apiserver', hosts: ['127.0.0.1', 'localhost'], issuer: authority });
    const signingKey = await write('service-account.key', issueCertificate({ commonName: 'service-accounts' }).key);
    const sharedFlags = [
      `--etcd-servers=${etcd.url}`,
      `--token-auth-file=${await write('tokens.csv', tokenRows.join(''))}`,
      `--client-ca-file=${await write('ca.crt', authority.cert)}`,
      `--tls-cert-file=${await write('serving.crt', serving.cert)}`,
      `--tls-private-key-file=${await write('serving.key', serving.key)}`,
      `--service-account-key-file=${signingKey}`,
      `--service-account-signing-key-file=${signingKey}`,
      '--service-account-issuer=https://kubernetes.default.svc',
      '--service-cluster-ip-range=10.96.0.0/16',
      '--authorization-mode=RBAC',
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      '--endpoint-reconciler-type=none',
      '--disable-admission-plugins=ServiceAccount',
      '--profiling=false',
      ...apiServerFlags,
    ];

    async function startCluster(name: string, index: number): Promise<LabCluster> {
      const port = await freePort();
      const endpoint = { server: `https://127.0.0.1:${port}`, token: lookUp(tokens, ADMIN), ca: authority.cert };
      const request = adminRequest(endpoint);
      async function launch(): Promise<Daemon> {
        const flags = [...sharedFlags, `--secure-port=${port}`, `--etcd-prefix=/cluster-${index}`];
        const started = start(apiServer, flags, `apiserver-${index}.log`);
        for (const probe of ['/readyz', '/api/v1/namespaces/default']) {
          await started.waitUntil(() => request('GET', probe).then(() => true));
        }
        return started;
      }
      let daemon = await launch();
      await installCrds(request, crds);
      const cluster: LabCluster = {
        name,
        ...endpoint,
        request,
        plant: (objects) =>
          etcd.put(objects.map(([at, object]) => [`/cluster-${index}/${at}`, JSON.stringify(object)])),
        kill: () => daemon.kill(),
        freeze: () => daemon.signal('SIGSTOP'),
        thaw: () => daemon.signal('SIGCONT'),
        async restart() {
          await daemon.kill();
          daemon = await launch();
        },
      };
      if (options.controllerManager) {
        const kubeconfig = await write(`controllers-${index}.yaml`, kubeconfigText([cluster], ADMIN, endpoint.token));
        const controllers = options.controllerManager === true ? CONTROLLERS : `${CONTROLLERS},${WORKLOAD_CONTROLLERS}`;
        const flags = [`--kubeconfig=${kubeconfig}`, `--controllers=${controllers}`];
        flags.push('--secure-port=0', '--leader-elect=false', '--kube-api-qps=200', '--kube-api-burst=400');
        flags.push('--horizontal-pod-autoscaler-sync-period=2s');
        start(await tool('kube-controller-manager'), flags, `controllers-${index}.log`);
      }
      return cluster;
    }

    const clusters = await Promise.all(names.map(startCluster));
    const byName = new Map(clusters.map((cluster) => [cluster.name, cluster]));
    const kubeconfigOf = (user: string): Promise<string> =>
      write(`${encodeURIComponent(user)}.kubeconfig`, kubeconfigText(clusters, user, lookUp(tokens, user)));
    return {
      dir,
      kubeconfig: await kubeconfigOf(ADMIN),
      clusters,
      cluster: (name) => lookUp(byName, name),
      authority,
      tokenOf: (user) => lookUp(tokens, user),
      kubeconfigOf,
      compact: etcd.compact,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
