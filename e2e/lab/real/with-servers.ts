import path from 'node:path';
import { stringify } from 'yaml';
import { deployment, gitRepository, helmRepository, kustomization, manifest } from '../../../lib/demo/world/manifests';
import { GitRepo } from '../../support/git-repo';

import { type RealLabOptions, startRealLab } from './real-lab';
import { startServers } from './servers';

/** A lab as `npm run lab` presents it. */
export interface Running {
  kubeconfig: string;
  /** Values for `--git`. */
  git: string[];
  /** What to tell the user. */
  lines: string[];
  stop(): Promise<void>;
}

/** The real lab with its servers, a repository that each cluster deploys, and the Secrets that more sources need. */
export async function startRealLabWithServers(options: RealLabOptions): Promise<Running> {
  const lab = await startRealLab(options);
  const servers = await startServers(path.join(lab.plane.dir, 'servers')).catch(async (error: unknown) => {
    await lab.stop();
    throw error;
  });
  const { git, charts, registry, buckets, age } = servers;
  const clone = new GitRepo(path.join(lab.plane.dir, 'infra'));
  clone.commit('Add web', { 'apps/web.yaml': stringify(deployment('default/web', 'registry.k8s.io/pause:3.10')) });
  clone.git(['push', '--quiet', git.create('infra'), 'main']);
  const secret = (name: string, stringData: Record<string, string>) => manifest('v1', 'Secret', name, { stringData });
  const objects = [
    secret('git-http', git.credentials('http')),
    secret('git-ssh', git.credentials('ssh')),
    secret('bucket', { accesskey: buckets.accesskey, secretkey: buckets.secretkey }),
    secret('sops-age', { 'age.agekey': age.identity }),
    gitRepository('infra', { url: git.url('infra', 'http'), interval: '30s', secretRef: { name: 'git-http' } }),
    kustomization('apps'),
    helmRepository('charts', { url: charts.url, interval: '30s' }),
  ];
  for (const cluster of lab.clusters) for (const object of objects) await cluster.apply(object, { manager: 'lab' });
  return {
    kubeconfig: lab.plane.kubeconfig,
    git: [git.url('infra', 'http')],
    lines: stringify(
      {
        ...Object.fromEntries(lab.plane.clusters.map(({ name, server }) => [name, server])),
        git: [git.url('infra', 'http'), git.url('infra', 'ssh')],
        charts: `${charts.url} serves ${charts.folder}`,
        registry: `oci://${registry}, without TLS`,
        buckets: `${buckets.endpoint} serves the folders in ${buckets.folder}`,
        sops: age.recipient,
        logs: lab.plane.dir,
      },
      { lineWidth: 0 },
    )
      .split('\n')
      .concat(`export GIT_CONFIG_GLOBAL=${git.env.GIT_CONFIG_GLOBAL}  # git's credentials, for you and for Headway`),
    async stop() {
      await servers.stop();
      await lab.stop();
    },
  };
}
