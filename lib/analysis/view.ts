import type { Cluster } from '../api/cluster';
import type { Leftover, Terminating } from '../api/deletion';
import type { Incident } from '../api/incident';
import type { Ref } from '../api/ref';
import type { Resource } from '../api/resource';
import type { FluxObject } from '../flux/object';
import type { Listing } from './listing';

/** An object with the verdict on it. Never changed in place. */
export interface Entry {
  key: string;
  object: FluxObject;
  resource: Resource;
  /** Why it is the root of an incident, if it is. */
  fault: 'failure' | 'cycle' | null;
  /** Its last state other than `reconciling`, which a retry or an idle run must not wipe out. */
  settled: Pick<Resource, 'status' | 'reason' | 'message' | 'since'> | null;
  /** The revision that its source held when its present trouble began. */
  troubleRevision: string | null;
}

/** What the sweep found on one cluster. */
export interface Deletions {
  terminating: Terminating[];
  leftovers: Leftover[];
  /** One for each stuck chain or unsafe removal, on this cluster alone. */
  incidents: Incident[];
}

/** The fleet as one viewer may see it, now or at a past moment. All reading of state goes through one. */
export interface FleetView {
  /** The past moment; null for the live fleet. */
  readonly at: string | null;
  /** Moves whenever an answer would. */
  readonly version: number;
  /** Moves whenever that cluster's objects, deletions or state do. */
  versionOf(cluster: string): number;
  clusters(): Cluster[];
  get(ref: Ref): Entry | undefined;
  /** Whether the object is known not to exist, and not merely unseen, still loading or forbidden. */
  isMissing(ref: Ref): boolean;
  /** Those of one cluster, in no order; or all, by name. */
  entries(cluster?: string): Iterable<Entry>;
  /** Of all entries, by name. They change in place, so none may be kept past the present turn. */
  listings(): readonly Listing[];
  /** Those that read from it or depend on it. */
  dependents(ref: Ref): Entry[];
  /** Those that it applied, by their labels. */
  children(ref: Ref): Entry[];
  deletions(cluster: string): Deletions;
}
