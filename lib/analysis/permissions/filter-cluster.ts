import type { Cluster } from '../../api/cluster';
import { duplicateClusterWarning } from '../status/warnings';
import type { Permissions } from './permissions';

/** Coverage names namespaces, and a warning may name other clusters. `visible` are all that the viewer may see. */
export function filterCluster(cluster: Cluster, visible: Cluster[], permissions: Permissions): Cluster {
  const { name, uid, problem, kinds, controllers, warnings } = cluster;
  const sees = (kind: string, namespace: string): boolean =>
    permissions.canSee({ cluster: name, kind, namespace, name: '' });
  const narrowed = kinds.some(({ kind, namespaces }) => namespaces?.some((each) => !sees(kind, each)));
  const duplicates = (): string[] =>
    visible.flatMap((other) => (uid && other.uid === uid && other.name !== name ? other.name : []));
  return {
    ...cluster,
    problem: problem?.code === 'partly-covered' && narrowed ? { ...problem, summary: `${problem.title}.` } : problem,
    warnings: warnings.flatMap((warning) =>
      warning.code === 'duplicate-cluster' ? duplicateClusterWarning(name, duplicates()) : warning,
    ),
    kinds: kinds.map((each) => ({
      ...each,
      namespaces: each.namespaces?.filter((namespace) => sees(each.kind, namespace)) ?? null,
    })),
    controllers:
      controllers?.map((each) => (sees('Deployment', each.namespace) ? each : { ...each, message: null })) ?? null,
  };
}
