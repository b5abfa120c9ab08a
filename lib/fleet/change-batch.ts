import type { Entry } from '../analysis/view/entry';
import type { Cluster } from '../api/cluster';

export interface EntryChange {
  before: Entry | undefined;
  after: Entry | undefined;
  /** The object left the view because it can no longer be read, not because it was deleted. */
  forgotten: boolean;
}

/** All that changed at once. An entry is in it when its object or the verdict on it changed in any way. */
export interface FleetBatch {
  at: number;
  entries: EntryChange[];
  /** A change of `lastSeenAt` alone is not listed. */
  clusters: { before: Cluster | undefined; after: Cluster | undefined }[];
  /** The clusters whose Terminating or leftover objects changed. */
  deletions: string[];
}
