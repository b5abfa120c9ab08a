import { inventoryId } from '../../flux/inventory-id';

const kindOf = (group: string, kind: string) => ({
  group,
  version: 'v1',
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced: true,
});

/** The kinds that Headway follows in every inventory. */
export const WORKLOAD_KINDS = [
  kindOf('apps', 'Deployment'),
  kindOf('apps', 'StatefulSet'),
  kindOf('apps', 'DaemonSet'),
  kindOf('batch', 'Job'),
  kindOf('', 'PersistentVolumeClaim'),
];

const GROUPS = new Map(WORKLOAD_KINDS.map(({ kind, group }) => [kind, group]));
const SUFFIXES = WORKLOAD_KINDS.map(({ kind, group }) => `_${group}_${kind}`);

export interface WorkloadName {
  kind: string;
  namespace: string;
  name: string;
}

export const isWorkloadKind = (group: string, kind: string): boolean => GROUPS.get(kind) === group;

/** Whether an inventory id is of one of those kinds. */
export const isWorkloadId = (id: string): boolean => SUFFIXES.some((suffix) => id.endsWith(suffix));

/** The id under which an inventory lists the workload. */
export const workloadId = ({ kind, namespace, name }: WorkloadName): string =>
  inventoryId({ kind, namespace, name, group: GROUPS.get(kind) ?? '' });
