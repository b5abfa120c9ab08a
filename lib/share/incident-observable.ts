import type { Permissions } from '../analysis/permissions/permissions';
import type { FleetView } from '../analysis/view/fleet-view';
import type { Coverage, Unchecked } from '../api/deletion';
import type { Ref } from '../api/ref';
import { fluxKind } from '../flux/kinds';
import { isStateKnown } from '../history/is-state-known';
import type { LinkTarget } from './link-target';

/** Only the plural is given, which begins as the kind does, but for a last `y`. */
function concerns({ resource }: Unchecked, kind: string, group: string): boolean {
  if (resource.includes('/')) return resource.startsWith(`${group}/`);
  const [plural = '', ...rest] = resource.split('.');
  return rest.join('.') === group && plural.startsWith(kind.toLowerCase().replace(/y$/, ''));
}

/** Whether the incident would show if it were still open. One that cannot be observed is not known to be over. */
export function isIncidentObservable(
  makerView: FleetView,
  { members, incident }: LinkTarget,
  maker: Permissions,
  scans: Coverage[],
): boolean {
  const [root] = members;
  if (!root) return false;
  const { type, group = null } = incident ?? {};
  const clusters = new Map(makerView.clusters().map((cluster) => [cluster.name, cluster]));
  const isScanned = ({ cluster, kind }: Ref): boolean => {
    const scan = scans.find((each) => each.cluster === cluster);
    if (!scan?.sweptAt || scan.problem) return false;
    return group === null || !scan.notChecked.some((each) => concerns(each, kind, group));
  };
  return members.every((member) => {
    const cluster = clusters.get(member.cluster);
    if (!cluster || cluster.state === 'unreachable' || cluster.state === 'connecting') return false;
    const isRoot = member.kind === root.kind && member.namespace === root.namespace && member.name === root.name;
    if (isRoot && !maker.canSee(member)) return false;
    if (type === 'workload' && (makerView.get(member)?.workloads?.check ?? 'checked') !== 'checked') return false;
    if (isRoot && type === 'controller' && !cluster.controllers) return false;
    if (isRoot && (type === 'terminating' || type === 'removal') && !isScanned(member)) return false;
    return !fluxKind(member.kind) || isStateKnown(makerView, cluster, member);
  });
}
