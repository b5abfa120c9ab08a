import type { AdminRequest } from '../lab/admin-request';

export const KUSTOMIZE = 'kustomize.toolkit.fluxcd.io';
const RBAC = '/apis/rbac.authorization.k8s.io/v1';

export const kustomizationsIn = (namespace: string): string =>
  `/apis/${KUSTOMIZE}/v1/namespaces/${namespace}/kustomizations`;

export const kustomization = (name: string): object => ({
  apiVersion: `${KUSTOMIZE}/v1`,
  kind: 'Kustomization',
  metadata: { name },
  spec: { interval: '10m', prune: true, sourceRef: { kind: 'GitRepository', name: 'infra' } },
});

interface Grant {
  user: string;
  verbs: string[];
  apiGroups?: string[];
  resources?: string[];
  /** Cluster-wide without one. */
  namespace?: string;
}

/** Binds a new role to the user, and returns how to take it away. */
export async function grant(
  request: AdminRequest,
  { user, namespace, ...rule }: Grant,
): Promise<() => Promise<unknown>> {
  const rules = [{ apiGroups: ['*'], resources: ['*'], ...rule }];
  type Created = { metadata: { name: string } };
  const role = await request<Created>('POST', `${RBAC}/clusterroles`, { metadata: { generateName: 'test-' }, rules });
  const { name } = role.metadata;
  const bindings = namespace ? `${RBAC}/namespaces/${namespace}/rolebindings` : `${RBAC}/clusterrolebindings`;
  await request('POST', bindings, {
    metadata: { name },
    roleRef: { kind: 'ClusterRole', name },
    subjects: [{ kind: 'User', name: user }],
  });
  return () => request('DELETE', `${bindings}/${name}`);
}
