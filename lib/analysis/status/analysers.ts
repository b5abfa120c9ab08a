import type { Cluster } from '../../api/cluster';
import type { Ref } from '../../api/ref';
import type { Status } from '../../api/resource';
import type { FluxObject } from '../../flux/object';
import type { DiagnosisDraft, LagDraft } from '../permissions/mentions';
import type { Workloads } from '../workloads/workloads';
import type { Lookups } from './lookups';

/** What stands at the end of the chain that an object waits on. */
export interface Obstacle {
  type: 'failed' | 'missing' | 'suspended' | 'terminating' | 'cycle';
  ref: Ref;
  /** The last link of the chain. */
  via: 'source' | 'dependsOn' | 'health';
  /** For a cycle: its members. */
  cycle?: Ref[];
}

/** An object's status, before lag and diagnosis are added. */
export interface Assessment {
  status: Status;
  reason: string | null;
  /** The failure that stands, even while a retry shows Progressing. */
  message: string | null;
  obstacles: Obstacle[];
}

/** The object's own cluster. */
export interface ClusterContext {
  cluster: Cluster;
  now: number;
  get(ref: Ref): FluxObject | undefined;
  /** Every object of the cluster: for the rare question, not for each object. */
  all(): Iterable<FluxObject>;
  /** What `Entry.workloads` holds once this assessment ends. */
  workloadsOf(object: FluxObject): Workloads | null;
}

export interface AssessedContext extends ClusterContext {
  /** As this assessment has judged it, or else the last one. */
  assessmentOf(ref: Ref): Assessment | undefined;
}

/** Analysers run for each changed object, and for all that reads from it or depends on it, so they must be quick. */
export interface Analysers {
  /** Told of each changed object before any lag of that batch is asked for. */
  observe(object: FluxObject, now: number): void;
  lag(object: FluxObject, assessment: Assessment, clusterContext: AssessedContext): LagDraft | null;
  /** Asked only of failed and blocked objects. */
  diagnose(object: FluxObject, assessment: Assessment, clusterContext: ClusterContext): DiagnosisDraft | null;
  lookups?: Lookups;
}
