import { createHash } from 'node:crypto';
import type { JsonObject } from '../formats/json';

interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

export interface ManagedFields {
  manager: string;
  operation: 'Apply' | 'Update';
  apiVersion: string;
  time: string;
  fieldsType: 'FieldsV1';
  fieldsV1: JsonObject;
  subresource?: string;
}

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  deletionGracePeriodSeconds?: number;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  managedFields?: ManagedFields[];
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  [field: string]: unknown;
}

export interface ObjectType {
  apiVersion: string;
  kind: string;
}

export interface ObjectRef extends ObjectType {
  namespace?: string;
  name: string;
}

export interface WriteOptions {
  manager: string;
  subresource?: 'status';
  dryRun?: boolean;
}

export type Watcher = (object: KubeObject, deleted: boolean) => void;

/** What simulated controllers need of a Kubernetes API server, be it real or in memory. */
export interface Cluster {
  readonly name: string;
  get(ref: ObjectRef): Promise<KubeObject | null>;
  list(type: ObjectType, namespace?: string): Promise<KubeObject[]>;
  /** Forced server-side apply. */
  apply(object: KubeObject, options: WriteOptions): Promise<KubeObject>;
  /** JSON merge patch; null if the object is gone. */
  patch(ref: ObjectRef, patch: JsonObject, options: WriteOptions): Promise<KubeObject | null>;
  /** Background deletion; an object that is already gone is no error. */
  delete(ref: ObjectRef): Promise<void>;
  /** Reports every object, resolves with the function that stops it, then reports each change. */
  watch(type: ObjectType, watcher: Watcher): Promise<() => void>;
}

/** A refusal by the API server, with the code and reason of its Status. */
export class ApiError extends Error {
  constructor(
    readonly code: number,
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

export const NO_KIND_MATCH = 'NoKindMatch';

export const noKindMatch = ({ apiVersion, kind }: ObjectType): ApiError =>
  new ApiError(404, NO_KIND_MATCH, `no matches for kind "${kind}" in version "${apiVersion}"`);

export const refOf = ({ apiVersion, kind, metadata }: KubeObject): ObjectRef => ({
  apiVersion,
  kind,
  namespace: metadata.namespace,
  name: metadata.name,
});

export const groupOf = (apiVersion: string): string => apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));

export const versionOf = (apiVersion: string): string => apiVersion.slice(apiVersion.indexOf('/') + 1);

/** Kubernetes keeps times to the second. */
export const timestamp = (ms: number): string => `${new Date(ms).toISOString().slice(0, 19)}Z`;

export const sha256 = (content: string): string => createHash('sha256').update(content).digest('hex');
