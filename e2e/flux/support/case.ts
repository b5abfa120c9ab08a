import type { ControllerName } from '../../lab/real/controllers';
import type { GitProtocol } from '../../lab/real/git-server';
import type { Driver } from './driver';

/** One situation, written once and run three ways: on real controllers, from its recording, and on the stand-in. */
export interface Case {
  /** Names its namespace and its recording. */
  name: string;
  title: string;
  /** Whether it uses offsite as well as folly. */
  twoClusters?: boolean;
  /** The cluster that takes folly's part, so that two cases can run at once. */
  cluster?: string;
  git?: GitProtocol;
  /** Headway's settings, by their camel-case keys. */
  settings?: Record<string, unknown>;
  /** Controllers that it needs beside the three usual ones. */
  controllers?: ControllerName[];
  /** The range of Flux versions that behave so. */
  flux?: string;
  /** Whether it stops a controller, which the suite does only in its own lab. */
  stopsController?: boolean;
  /** The stand-in can play it, and must then go through the recorded states. */
  standIn?: boolean;
  run(t: Driver): Promise<void>;
}

export const clustersOf = ({ twoClusters, cluster = 'folly' }: Case): string[] =>
  twoClusters ? ['folly', 'offsite'] : [cluster];

/** A case may wait for several scans, and on a busy machine Headway rests for minutes between them. */
export const CASE_OPTIONS = { timeout: 900_000 };
