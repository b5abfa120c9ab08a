import { isDeepStrictEqual } from 'node:util';
import { type JsonObject, record } from '../../formats/json';
import {
  ApiError,
  type Cluster,
  groupOf,
  type KubeObject,
  type ObjectRef,
  type ObjectType,
  refOf,
  timestamp,
  type Watcher,
  type WriteOptions,
} from '../cluster';
import { namespace } from '../world/manifests';
import { applyAsPatch, mergePatch, recordWriter } from './merge';
import { FLUX_DEFINITIONS, type Resource } from './resources';
import { Store } from './store';
import { type Change, keyOf, type Table } from './table';

const WITHOUT_GENERATION = new Set(['Namespace', 'Node', 'PersistentVolume', 'PersistentVolumeClaim', 'Service']);

/** How a Status names an object: `kustomizations.kustomize.toolkit.fluxcd.io "apps"`. */
export const titleOf = ({ plural, apiVersion }: Resource, name: string): string =>
  `${[plural, groupOf(apiVersion)].filter(Boolean).join('.')} "${name}"`;

const desiredState = ({ metadata: _, status: __, ...rest }: KubeObject): JsonObject => rest;

/** A Kubernetes API server's write rules over a store in memory. It has no schemas, so it validates and defaults little. */
export class MemoryCluster implements Cluster {
  readonly store: Store;

  constructor(
    readonly name: string,
    now: () => number = Date.now,
    template?: MemoryCluster,
  ) {
    this.store = new Store(name, now);
    if (template) this.store.copyFrom(template.store);
    const initial = template ? [] : [namespace('default'), namespace('kube-system'), ...FLUX_DEFINITIONS];
    for (const object of initial) this.create(object, { manager: 'kube-apiserver' });
  }

  private locate(ref: ObjectRef): { table: Table; key: string; current: KubeObject | undefined } {
    const table = this.store.table(ref);
    const key = keyOf(table.resource.namespaced ? ref.namespace : undefined, ref.name);
    return { table, key, current: table.objects.get(key) };
  }

  private admit(resource: Resource, { metadata }: KubeObject): void {
    if (!resource.namespaced) return;
    if (!metadata.namespace) throw new ApiError(404, 'NotFound', 'the server could not find the requested resource');
    const home = this.store.namespace(metadata.namespace);
    if (!home) throw new ApiError(404, 'NotFound', `namespaces "${metadata.namespace}" not found`);
    if (home.metadata.deletionTimestamp) {
      const cause = `unable to create new content in namespace ${metadata.namespace} because it is being terminated`;
      throw new ApiError(403, 'Forbidden', `${titleOf(resource, metadata.name)} is forbidden: ${cause}`);
    }
  }

  create(manifest: KubeObject, options: WriteOptions, operation: 'Apply' | 'Update' = 'Update'): KubeObject {
    const { table, current } = this.locate(refOf(manifest));
    const { resource } = table;
    if (current)
      throw new ApiError(409, 'AlreadyExists', `${titleOf(resource, manifest.metadata.name)} already exists`);
    this.admit(resource, manifest);
    const { apiVersion, kind } = resource;
    const time = timestamp(this.store.now());
    const given = resource.hasStatus ? { ...manifest, status: null } : manifest;
    const metadata = {
      uid: this.store.newUid(),
      creationTimestamp: time,
      namespace: resource.namespaced ? undefined : null,
      generation: resource.hasStatus && !WITHOUT_GENERATION.has(kind) ? 1 : undefined,
      managedFields: recordWriter([], { manager: options.manager, operation, apiVersion, time }, given),
    };
    const defaults = {
      ...(apiVersion.includes('.toolkit.fluxcd.io/') && { status: { observedGeneration: -1 } }),
      ...(kind === 'Namespace' && { spec: { finalizers: ['kubernetes'] }, status: { phase: 'Active' } }),
    };
    const object = mergePatch(mergePatch({}, given), { metadata, ...defaults }) as KubeObject;
    return options.dryRun ? object : this.store.write(object);
  }

  private update(
    resource: Resource,
    current: KubeObject,
    given: JsonObject,
    options: WriteOptions,
    operation: 'Apply' | 'Update',
  ): KubeObject {
    const { subresource, manager, dryRun } = options;
    const { labels, annotations, finalizers, ownerReferences, resourceVersion } = record(given.metadata);
    const { name, generation, deletionTimestamp, managedFields = [] } = current.metadata;
    if (resourceVersion && resourceVersion !== current.metadata.resourceVersion) {
      const cause = 'the object has been modified; please apply your changes to the latest version and try again';
      throw new ApiError(409, 'Conflict', `Operation cannot be fulfilled on ${titleOf(resource, name)}: ${cause}`);
    }
    const fixed = { apiVersion: undefined, kind: undefined, ...(resource.hasStatus && { status: undefined }) };
    const patch = subresource
      ? { status: given.status }
      : { ...given, ...fixed, metadata: { labels, annotations, finalizers, ownerReferences } };
    const next = mergePatch(current, patch) as KubeObject;
    if (next.metadata.finalizers?.length === 0) delete next.metadata.finalizers;
    if (isDeepStrictEqual(next, current)) return current;
    if (deletionTimestamp && next.metadata.finalizers?.some((each) => !current.metadata.finalizers?.includes(each))) {
      const cause = 'metadata.finalizers: Forbidden: no new finalizers can be added if the object is being deleted';
      throw new ApiError(422, 'Invalid', `${resource.kind} "${name}" is invalid: ${cause}`);
    }
    const writer = { manager, operation, apiVersion: resource.apiVersion, time: timestamp(this.store.now()) };
    next.metadata = {
      ...next.metadata,
      managedFields: recordWriter(managedFields, subresource ? { ...writer, subresource } : writer, patch),
      ...(generation &&
        !isDeepStrictEqual(desiredState(next), desiredState(current)) && { generation: generation + 1 }),
    };
    return dryRun ? next : this.store.write(next);
  }

  async get(ref: ObjectRef): Promise<KubeObject | null> {
    return this.locate(ref).current ?? null;
  }

  async list(type: ObjectType, inNamespace?: string): Promise<KubeObject[]> {
    return this.store.table(type).list(inNamespace);
  }

  async apply(object: KubeObject, options: WriteOptions): Promise<KubeObject> {
    const { table, key, current } = this.locate(refOf(object));
    const applied = table.applied.get(key);
    const result = current
      ? this.update(table.resource, current, applyAsPatch(applied?.[options.manager] ?? {}, object), options, 'Apply')
      : this.create(object, options, 'Apply');
    if (!options.dryRun) table.applied.set(key, { ...applied, [options.manager]: object });
    return result;
  }

  async patch(ref: ObjectRef, patch: JsonObject, options: WriteOptions): Promise<KubeObject | null> {
    const { table, current } = this.locate(ref);
    return current ? this.update(table.resource, current, patch, options, 'Update') : null;
  }

  async delete(ref: ObjectRef): Promise<void> {
    const { current } = this.locate(ref);
    if (current) this.store.delete(current);
  }

  async watch(type: ObjectType, watcher: Watcher): Promise<() => void> {
    const table = this.store.table(type);
    const listener = ({ object, deleted }: Change): void => watcher(object, deleted);
    for (const object of table.objects.values()) watcher(object, false);
    table.listeners.add(listener);
    return () => void table.listeners.delete(listener);
  }
}
