import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import { MemoryCluster } from '../../../lib/demo/api-server/memory-cluster';
import { PodLogs } from '../../../lib/demo/api-server/pod-logs';
import { startApiServer } from '../../../lib/demo/api-server/server';
import { GitRepo } from '../../support/git-repo';
import { scratchDir } from '../../support/headway';
import { type Case, clustersOf } from './case';
import { NAMESPACE } from './recording';

/** What a replay and the stand-in share: the demo's API server, and a repository that Headway reads in place. */
export async function startInMemory(which: Case) {
  const clusters = clustersOf(which).map((name) => new MemoryCluster(name, () => Date.now()));
  const server = await startApiServer(clusters.map((cluster) => ({ cluster, logs: new PodLogs(Date.now) })));
  const kubeconfig = path.join(scratchDir(), 'kubeconfig');
  writeFileSync(
    kubeconfig,
    stringify({
      clusters: clusters.map(({ name }) => ({ name, cluster: { server: server.urlOf(name) } })),
      users: [{ name: 'admin', user: {} }],
      contexts: clusters.map(({ name }) => ({ name, context: { cluster: name, user: 'admin' } })),
    }),
  );
  const repo = new GitRepo(scratchDir());
  const url = `${which.git === 'ssh' ? 'ssh://git@' : 'http://'}git.example.com/${NAMESPACE}.git`;
  return {
    clusters,
    url,
    stop: server.stop,
    place: { namespace: NAMESPACE, kubeconfig, repo, git: `${url}=${repo.dir}` },
  };
}
