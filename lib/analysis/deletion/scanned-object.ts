/** What the scan hands to the analysis. */
import type { Cluster } from '../../api/cluster';
import type { ControllerState } from '../../api/deletion';
import type { Ref } from '../../api/ref';
import { fluxKind } from '../../flux/kinds';
import type { FluxObject } from '../../flux/object';
import { command } from '../../formats/shell';
import type { FleetView } from '../view/fleet-view';

/** An object of any kind. Two groups may each have a kind of the same name. */
export interface Located extends Ref {
  group: string;
  plural: string;
  uid: string;
}

export interface Deleting extends Located {
  /** `deletionTimestamp`: for a Pod, the end of its grace period. */
  deletedAt: string;
  graceSeconds: number;
  finalizers: string[];
  /** UIDs of the owners whose foreground deletion waits for it. */
  blocks: string[];
  owner: Ref | null;
  stale: boolean;
}

/** The mark on an object for which Flux or Helm passes it over. */
export type OptOut = 'prune-disabled' | 'reconcile-disabled' | 'ssa-ignore' | 'resource-policy-keep';

/** An object that Flux applied, by its labels. */
export interface Labelled extends Located {
  owner: Ref;
  /** The mark that its owner's controller heeds on the live object. */
  optOut: OptOut | null;
  /** Who wrote its annotation `helm.sh/resource-policy: keep`, if it has one. */
  keep: 'by-helm' | 'by-other' | null;
}

export interface NamespaceFacts {
  finalizers: string[];
  /** Messages of the conditions that are True, by type. */
  conditions: Record<string, string>;
}

export interface BrokenApi {
  /** The APIService's name. */
  name: string;
  /** `namespace/name` of the Service behind it. */
  service: string | null;
}

/** What was read about one Terminating object beyond its metadata. Whatever could not be read is absent. */
export interface Facts {
  namespace?: NamespaceFacts;
  brokenApis?: BrokenApi[];
  /** Names of the Pods that use a claim. */
  users?: string[];
  claim?: { namespace: string; name: string };
  node?: { name: string; state: 'ready' | 'not-ready' | 'missing' | 'unknown' };
  /** A load balancer's address. */
  address?: string;
  /** By finalizer. */
  controllers?: Record<string, ControllerFacts>;
}

export interface ControllerFacts {
  state: ControllerState;
  /** The controller's Deployment, where there is one. */
  deployment: Ref | null;
}

/** One cluster at one moment. */
export interface DeletionContext {
  cluster: Cluster;
  view: Pick<FleetView, 'get' | 'isMissing' | 'dependents'>;
  deleting: Deleting[];
  /** By UID. */
  facts: ReadonlyMap<string, Facts>;
  now: number;
  stuckAfterMs: number;
}

export const isFlux = ({ kind, group }: Pick<Located, 'kind' | 'group'>): boolean => fluxKind(kind)?.group === group;

export const isCore = (object: Pick<Located, 'kind' | 'group'>, kind: string): boolean =>
  object.group === '' && object.kind === kind;

/** The name by which kubectl knows a kind without doubt. */
export const resourceName = ({ plural, group }: Pick<Located, 'plural' | 'group'>): string =>
  group ? `${plural}.${group}` : plural;

/** A name may begin with a dash, so it is joined to its kind. */
export const kubectlOn = (object: Omit<Located, 'uid'>, verb: string, ...flags: string[]): string =>
  command(
    'kubectl',
    object.cluster,
    ...(object.namespace ? ['-n', object.namespace] : []),
    verb,
    `${resourceName(object)}/${object.name}`,
    ...flags,
  );

export function locate({ cluster, kind, namespace, name, uid }: FluxObject): Located {
  const { group = '', plural = kind } = fluxKind(kind) ?? {};
  return { cluster, kind, namespace, name, uid, group, plural };
}
