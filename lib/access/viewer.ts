import type { Ref } from '../api/ref';

/** A Kubernetes permission on one cluster. */
export interface Right {
  cluster: string;
  verb: 'get' | 'list' | 'patch';
  group: string;
  resource: string;
  subresource?: string;
  namespace: string;
  name?: string;
}

export type Decision = { allowed: true } | { allowed: false; reason: string };

/** Who is asking, with their read decisions already made, so that filtering needs no waiting. */
export interface Viewer {
  /** For the audit and for suspensions. */
  name: string;
  /** Viewers with the same key see the same, so their answers can be shared. */
  key: string;
  /** No filter is needed. */
  seesAll: boolean;
  canSeeCluster(cluster: string): boolean;
  canSee(ref: Ref): boolean;
  /** For what goes beyond the list of objects: acting, logs, events, Helm values. */
  may(right: Right): Promise<Decision>;
  /** The identity to send actions as; null to send them as Headway. */
  impersonate: { user: string; groups: string[] } | null;
}
