import { REFLECTOR_TIMINGS, type ReflectorTimings } from '../../kube/reflector';

export interface CollectorTimings extends ReflectorTimings {
  heartbeatMs: number;
  /** A heartbeat is tried twice, so a hung server is noticed after `heartbeatMs` and twice this. */
  heartbeatTimeoutMs: number;
  /** A kind not known to be current for this long is `failing`. It must exceed a watch and its grace. */
  staleAfterMs: number;
  /** How often staleness and the kubeconfig files are looked at. */
  tickMs: number;
  discoveryMs: number;
  /** How long a server that has just started gets to report itself ready. */
  readyWaitMs: number;
  controllerSearchMs: number;
}

export const COLLECTOR_TIMINGS: CollectorTimings = {
  ...REFLECTOR_TIMINGS,
  heartbeatMs: 8000,
  heartbeatTimeoutMs: 7000,
  staleAfterMs: 26_000,
  tickMs: 1000,
  discoveryMs: 15_000,
  readyWaitMs: 10_000,
  controllerSearchMs: 60_000,
};
