/** Server-side apply and prune, as in Flux's `ssa` package. */

import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../errors/user-error';
import { inventoryId, parseInventoryId } from '../../flux/inventory-id';
import { ApiError, groupOf, type KubeObject, NO_KIND_MATCH, type ObjectRef, refOf, versionOf } from '../cluster';
import type { Context } from './context';
import type { FluxObject, InventoryEntry } from './flux-api';
import { rollOut } from './workloads';

const KUSTOMIZE = 'kustomize.toolkit.fluxcd.io';
const DEFINITIONS = new Set(['CustomResourceDefinition', 'Namespace']);
const CLUSTER_SCOPED =
  /^(Cluster[A-Z]\w*|CustomResourceDefinition|Namespace|PersistentVolume|StorageClass|APIService)$/;

export const describe = ({ kind, namespace, name }: ObjectRef): string =>
  namespace ? `${kind}/${namespace}/${name}` : `${kind}/${name}`;

export function ownerLabels({ apiVersion, metadata }: FluxObject): Record<string, string> {
  const group = groupOf(apiVersion);
  return { [`${group}/name`]: metadata.name, [`${group}/namespace`]: metadata.namespace };
}

export const inNamespace = (object: KubeObject, namespace: string | undefined): KubeObject =>
  namespace && !CLUSTER_SCOPED.test(object.kind) ? { ...object, metadata: { ...object.metadata, namespace } } : object;

export const labelled = (object: KubeObject, labels: Record<string, string>): KubeObject => ({
  ...object,
  metadata: { ...object.metadata, labels: { ...object.metadata.labels, ...labels } },
});

export const inventoryOf = (objects: KubeObject[]): InventoryEntry[] =>
  objects.map(({ apiVersion, kind, metadata: { namespace = '', name } }) => ({
    id: inventoryId({ namespace, name, group: groupOf(apiVersion), kind }),
    v: versionOf(apiVersion),
  }));

export const refsOf = (entries: InventoryEntry[]): ObjectRef[] =>
  entries.flatMap(({ id, v }) => {
    const item = parseInventoryId(id);
    if (!item) return [];
    const { group, kind, namespace, name } = item;
    return [{ apiVersion: group ? `${group}/${v}` : v, kind, namespace: namespace || undefined, name }];
  });

export function staleRefs(old: InventoryEntry[], current: InventoryEntry[]): ObjectRef[] {
  const kept = new Set(current.map(({ id }) => id));
  return refsOf(old.filter(({ id }) => !kept.has(id)));
}

const marked = (object: KubeObject | null, key: string, value: string): boolean =>
  [object?.metadata.labels, object?.metadata.annotations].some(
    (marks) => marks?.[`${KUSTOMIZE}/${key}`]?.toLowerCase() === value,
  );

const ignored = (object: KubeObject | null): boolean =>
  marked(object, 'reconcile', 'disabled') || marked(object, 'ssa', 'ignore');

const content = ({ metadata: { labels, annotations }, status: _, ...rest }: KubeObject): unknown => [
  labels,
  annotations,
  rest,
];

const isUnknownKind = (error: unknown): boolean => error instanceof ApiError && error.reason === NO_KIND_MATCH;

export const lookUp = (context: Context, ref: ObjectRef): Promise<KubeObject | null> =>
  context.cluster.get(ref).catch((error) => (isUnknownKind(error) ? null : Promise.reject(error)));

function dryRunError(object: KubeObject, error: unknown): Error {
  const subject = describe(refOf(object));
  if (!(error instanceof ApiError) || isUnknownKind(error)) {
    return new Error(`${subject} dry-run failed: ${messageOf(error)}`);
  }
  if (error.code !== 404) {
    return new Error(`${subject} dry-run failed${error.reason ? ` (${error.reason})` : ''}: ${error.message}`);
  }
  return new Error(
    `${subject} ${object.metadata.namespace ? 'not found' : 'namespace not specified'}: ${error.message}`,
  );
}

async function applyStage(context: Context, objects: KubeObject[], manager: string): Promise<string[]> {
  const changes: [KubeObject, string][] = [];
  for (const object of objects) {
    const existing = await lookUp(context, refOf(object));
    if (ignored(existing) || ignored(object)) continue;
    const result = await context.cluster.apply(object, { manager, dryRun: true }).catch((error) => {
      throw dryRunError(object, error);
    });
    if (!existing) changes.push([object, 'created']);
    else if (!isDeepStrictEqual(content(existing), content(result))) changes.push([object, 'configured']);
  }
  for (const [object] of changes) {
    const applied = await context.cluster.apply(object, { manager });
    context.wrote(applied);
    if (applied.kind === 'Deployment') await rollOut(context, applied);
  }
  return changes.map(([object, action]) => `${describe(refOf(object))} ${action}`);
}

/** Definitions first; then nothing else is applied unless everything passes a dry run. Returns the changes. */
export async function applyAll(context: Context, objects: KubeObject[], manager: string): Promise<string[]> {
  const definitions = objects.filter(({ kind }) => DEFINITIONS.has(kind));
  const rest = objects.filter(({ kind }) => !DEFINITIONS.has(kind));
  return [...(await applyStage(context, definitions, manager)), ...(await applyStage(context, rest, manager))];
}

/** Deletes, without waiting, what still carries the owner's labels and has not opted out. Returns what it deleted. */
export async function prune(context: Context, refs: ObjectRef[], owner: FluxObject): Promise<ObjectRef[]> {
  const labels = Object.entries(ownerLabels(owner));
  const deleted: ObjectRef[] = [];
  for (const ref of refs.toReversed()) {
    const object = await lookUp(context, ref);
    if (!object || labels.some(([key, value]) => object.metadata.labels?.[key] !== value)) continue;
    const kept =
      owner.kind === 'HelmRelease'
        ? object.metadata.annotations?.['helm.sh/resource-policy'] === 'keep'
        : ignored(object) || marked(object, 'prune', 'disabled');
    if (kept) continue;
    await context.cluster.delete(ref);
    deleted.push(ref);
  }
  return deleted;
}

/** A controller that cannot impersonate the object's account leaves its workloads behind. */
export async function accountIsGone(context: Context, { metadata, spec }: FluxObject): Promise<boolean> {
  const name = spec.serviceAccountName;
  if (!name) return false;
  return !(await context.cluster.get({
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    namespace: metadata.namespace,
    name,
  }));
}
