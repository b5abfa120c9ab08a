import type { Cluster, KubeObject } from '../cluster';
import type { World } from '../world/world';
import type { ControllerName, FluxObject, Reference } from './flux-api';

export interface Timing {
  /** How often a waiting object looks at its dependencies again; Flux takes 30 s. */
  dependencyMs: number;
  /** How long a pass stays in progress, so that the flicker can be seen. */
  workMs: number;
  /** A health check times out once the cluster has been quiet this long, instead of after its own timeout. */
  healthMs: number;
  /** An upper bound on the wait before a failure is tried again; null leaves it to the object. */
  retryMs: number | null;
  /** Whether objects run again at their `spec.interval`. */
  intervals: boolean;
}

export interface LogLine {
  controller: ControllerName;
  level: 'info' | 'error';
  object: FluxObject;
  message: string;
}

/** What a pass may use. */
export interface Context {
  cluster: Cluster;
  world: World;
  timing: Timing;
  /** Names for Pods' `spec.nodeName`. Empty where no kubelet would finish their deletion. */
  nodes: string[];
  events: boolean;
  now(): number;
  cached(ref: Required<Reference>): FluxObject | undefined;
  /** Tells the cache of a write, so that it need not wait for the watch. */
  wrote(object: KubeObject | null): void;
  /** Polls until `done`; false if the time is up, or nothing else is at work that could change the answer. */
  waitUntil(done: () => Promise<boolean>, timeoutMs: number): Promise<boolean>;
  log(line: LogLine): void;
}

/** When to run again, in milliseconds; null waits for a change. */
export type Requeue = number | null;
