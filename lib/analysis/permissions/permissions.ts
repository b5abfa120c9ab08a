import type { Ref } from '../../api/ref';
import { fluxKind } from '../../flux/kinds';
import { isWholeCluster } from '../../flux/ref';

/** Read decisions, already made, so that filtering needs no waiting. */
export interface Permissions {
  /** Clusters whose objects are left out only because they could not be asked, so "all is well" is not known. */
  unchecked?: readonly string[];
  canSeeCluster(cluster: string): boolean;
  canSee(ref: Ref): boolean;
}

/** Another group's `Bucket` or `Cluster` must not pass on the right to Flux's kind, or to the cluster, of that name. */
export function maySee(permissions: Permissions, ref: Ref & { group?: string }): boolean {
  if (!permissions.canSeeCluster(ref.cluster)) return false;
  const usualGroup = isWholeCluster(ref) ? '' : fluxKind(ref.kind)?.group;
  const otherGroup = usualGroup !== undefined && ref.group !== undefined && ref.group !== usualGroup;
  if (otherGroup) return permissions.canSee({ ...ref, kind: `${ref.kind}.${ref.group}` });
  return isWholeCluster(ref) || permissions.canSee(ref);
}

export const ASK_SOMEONE = 'The remedy involves objects that you may not see; ask someone who may.';
