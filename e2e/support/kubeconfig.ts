import { writeFileSync } from 'node:fs';
import { stringify } from 'yaml';
import type { ClusterEntry, UserEntry } from '../../lib/kube/context';
import type { Endpoint } from '../lab/admin-request';

export interface ContextSpec {
  cluster: ClusterEntry;
  user: UserEntry;
  namespace?: string;
}

export const contextFor = ({ server, ca, token }: Endpoint): ContextSpec => ({
  cluster: { server, 'certificate-authority-data': btoa(ca) },
  user: { token },
});

/** Each context gets a cluster and a user of its own name. Returns the file. */
export function writeKubeconfig(file: string, contexts: Record<string, ContextSpec>): string {
  const all = Object.entries(contexts);
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: all.map(([name, { cluster }]) => ({ name, cluster })),
    users: all.map(([name, { user }]) => ({ name, user })),
    contexts: all.map(([name, { namespace }]) => ({ name, context: { cluster: name, user: name, namespace } })),
  };
  writeFileSync(file, stringify(config));
  return file;
}
