/** The monorepo of folly and offsite: shared components under clusters/base, and an overlay for each Kustomization. */
import type { JsonObject } from '../../formats/json';
import type { KubeObject } from '../cluster';
import {
  configMap,
  dependsOn,
  deployment,
  gitRepository,
  helmRelease,
  helmRepository,
  kustomization,
  namespace,
  ociRepository,
  service,
} from '../world/manifests';
import type { Monorepo } from '../world/monorepo';

export const CLUSTERS = ['folly', 'offsite'] as const;
type ClusterName = (typeof CLUSTERS)[number];

interface Component {
  after?: string[];
  /** Chart versions by release name. The releases go in a namespace with the component's name. */
  charts?: Record<string, string>;
  only?: ClusterName;
  spec?: JsonObject;
}

const WAIT = { wait: true, timeout: '5m' };

const COMPONENTS: Record<string, Component> = {
  settings: {},
  certificates: { charts: { 'cert-manager': '1.18.2' }, spec: WAIT },
  secrets: { after: ['certificates'], charts: { 'external-secrets': '0.19.2' }, spec: WAIT },
  networking: { after: ['settings', 'certificates'], charts: { 'envoy-gateway': '1.5.1', 'external-dns': '1.19.0' } },
  storage: { after: ['settings'], charts: { longhorn: '1.9.1' }, spec: WAIT },
  monitoring: { after: ['storage'], charts: { prometheus: '27.39.0', loki: '6.41.1' } },
  dashboards: { after: ['monitoring'], charts: { grafana: '10.0.0' } },
  alerting: { after: ['monitoring', 'secrets'] },
  databases: { after: ['storage', 'secrets'], charts: { 'cloudnative-pg': '0.26.0' }, spec: WAIT },
  auth: { after: ['networking', 'secrets'], charts: { 'oauth2-proxy': '8.2.1' } },
  backups: { after: ['storage', 'secrets'], charts: { velero: '11.0.0' } },
  apps: { after: ['secrets', 'auth', 'databases', 'monitoring'], charts: { podinfo: '6.9.1', wiki: '2.2.22' } },
  shop: { after: ['secrets', 'databases'], spec: WAIT },
  runners: { after: ['secrets'], only: 'folly', charts: { 'runner-controller': '0.12.1' } },
  media: { after: ['storage', 'secrets'], only: 'folly' },
  edge: { after: ['networking'], only: 'offsite', spec: { prune: false } },
};

export const releasePath = (component: string, name: string): string => `clusters/base/${component}/${name}.yaml`;

/** Declares a Kustomization for the folder of its name, in the folder that the cluster's root builds. */
export function addKustomization(repo: Monorepo, cluster: string, name: string, spec: JsonObject = {}): void {
  const path = `./clusters/${cluster}/${name}`;
  repo.put(
    `clusters/${cluster}/flux-system/${name}.yaml`,
    kustomization(name, { interval: '30m', retryInterval: '2m', path, ...spec }),
  );
}

export const chartRelease = (id: string, version: string, spec: JsonObject = {}): KubeObject =>
  helmRelease(id, { version, repository: `${id.split('/')[0]}/charts`, interval: '30m', ...spec });

export const chartRepository = (inNamespace: string): KubeObject =>
  helmRepository(`${inNamespace}/charts`, { url: `https://charts.example.com/${inNamespace}` });

function writeBase(repo: Monorepo, component: string, charts: Record<string, string>): void {
  repo.put(`clusters/base/${component}/namespace.yaml`, namespace(component));
  repo.put(`clusters/base/${component}/repository.yaml`, chartRepository(component));
  for (const [name, version] of Object.entries(charts)) {
    const spec = {
      upgrade: { remediation: { retries: 3 } },
      values: { replicaCount: component === 'networking' ? 2 : 1 },
    };
    repo.put(releasePath(component, name), chartRelease(`${component}/${name}`, version, spec));
  }
}

/** The shop's charts come from an OCI registry, and each cluster pins its own images. */
function writeShop(repo: Monorepo, cluster: ClusterName): void {
  const folder = `clusters/${cluster}/shop`;
  repo.put(`${folder}/namespace.yaml`, namespace('shop'));
  repo.put(`${folder}/chart.yaml`, ociRepository('shop/web-service', { interval: '15m', ref: { tag: '3.4.0' } }));
  for (const [name, tag] of Object.entries({ checkout: '2.13.0', storefront: '5.8.2' })) {
    const values = {
      replicaCount: 2,
      image: { repository: `registry.example.com/shop/${name}`, tag },
      database: { host: 'shop-rw.databases', password: 'not-a-real-password' },
    };
    const spec = {
      interval: '30m',
      chartRef: { kind: 'OCIRepository', name: 'web-service' },
      upgrade: { remediation: { retries: 2, remediateLastFailure: false } },
      ...(name === 'storefront' && dependsOn('checkout')),
    };
    repo.put(`${folder}/${name}.yaml`, helmRelease(`shop/${name}`, { ...spec, values }));
  }
}

function writePlainManifests(repo: Monorepo, cluster: ClusterName): void {
  const folder = `clusters/${cluster}`;
  const settings = { CLUSTER_NAME: cluster, DOMAIN: `${cluster}.example.com`, LOG_LEVEL: 'info' };
  repo.put(`${folder}/settings/cluster.yaml`, configMap('cluster-settings', settings));
  repo.put(`${folder}/alerting/routes.yaml`, configMap('monitoring/alert-routes', { receiver: 'oncall@example.com' }));
  const [home, name] = cluster === 'folly' ? ['media', 'photos'] : ['edge', 'cache'];
  repo.put(`${folder}/${home}/namespace.yaml`, namespace(home));
  repo.put(`${folder}/${home}/deployment.yaml`, deployment(`${home}/${name}`, `registry.example.com/${name}:1.4.0`));
  repo.put(`${folder}/${home}/service.yaml`, service(`${home}/${name}`));
}

/** What `flux bootstrap` applies by hand, and commits. */
export const bootstrapOf = (cluster: string): KubeObject[] => [
  gitRepository('infra', { interval: cluster === 'folly' ? '1h' : '5m' }),
  kustomization('infra', { interval: '10m', path: `./clusters/${cluster}/flux-system` }),
];

export function writeLayout(repo: Monorepo): void {
  repo.append('README.md', '# Infrastructure\n\nEverything that runs on folly and offsite.');
  for (const cluster of CLUSTERS) {
    repo.put(`clusters/${cluster}/flux-system/sync.yaml`, ...bootstrapOf(cluster));
    for (const [name, { after, charts, only = cluster, spec }] of Object.entries(COMPONENTS)) {
      if (only !== cluster) continue;
      addKustomization(repo, cluster, name, { ...(after && dependsOn(...after)), ...spec });
      if (!charts) continue;
      writeBase(repo, name, charts);
      repo.include(`clusters/${cluster}/${name}`, `clusters/base/${name}`);
    }
    writeShop(repo, cluster);
    writePlainManifests(repo, cluster);
  }
}
