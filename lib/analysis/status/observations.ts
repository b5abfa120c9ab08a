import type { Ref } from '../../api/ref';
import type { InventoryItem } from '../../flux/inventory-id';
import type { FluxObject } from '../../flux/object';

/** An applied object as Flux's Events name it, without its group. */
export type Applied = Omit<InventoryItem, 'group'>;

/** What each of an object's last runs did, although nothing new was asked of it. */
export interface Repeat {
  action: 'configured' | 'created' | 'upgraded';
  /** Null for `upgraded`, which is about the release itself. */
  target: Applied | null;
  runs: number;
}

/** Who writes to an applied object after Flux has. */
export interface Rival {
  /** The field manager. */
  manager: string;
  /** Whether it writes through the `scale` subresource, and so changes only the replicas. */
  scales: boolean;
  /** The name of the HorizontalPodAutoscaler that does so. */
  autoscaler: string | null;
}

export interface UnsetVariable {
  name: string;
  /** The first object that uses it, as `Kind/name`. */
  usedBy: string;
}

/**
 * What the checks need and one object's status does not tell: what happened over time, and what must be read
 * elsewhere. Every answer is from memory, and the object is assessed again when one changes.
 */
export interface Observations {
  repeats(object: FluxObject): readonly Repeat[];
  /** Items of its inventory that another's lists too. */
  sharedItems(object: FluxObject): readonly { item: InventoryItem; other: Ref }[];
  /** How many revisions in a row a source has fetched without being asked to. */
  polledRevisions(source: Ref): number;
  /** Whether some controller has been seen to run this object since it got its present shard label. */
  ranInShard(object: FluxObject): boolean;
  /** Whether no controller has lately run anything on a cluster where none is known. */
  isUnattended(cluster: string): boolean;
  rival(object: FluxObject, target: Applied): Rival | null;
  unsetVariables(object: FluxObject): readonly UnsetVariable[];
}

export const NO_OBSERVATIONS: Observations = {
  repeats: () => [],
  sharedItems: () => [],
  polledRevisions: () => 0,
  ranInShard: () => false,
  isUnattended: () => false,
  rival: () => null,
  unsetVariables: () => [],
};
