/** The only way in for a scanned object. No annotation is kept, only whether a mark is there. */
import type { Deleting, Labelled, OptOut } from '../../analysis/deletion/scanned-object';
import { ownerOf } from '../../flux/owner-labels';
import { type JsonObject, number, record, records, text, texts, time } from '../../formats/json';
import type { ApiResource } from '../../kube/discovery';

const MARKS: [key: string, value: string, OptOut][] = [
  ['kustomize.toolkit.fluxcd.io/prune', 'disabled', 'prune-disabled'],
  ['kustomize.toolkit.fluxcd.io/reconcile', 'disabled', 'reconcile-disabled'],
  ['kustomize.toolkit.fluxcd.io/ssa', 'ignore', 'ssa-ignore'],
];
const HELM_POLICY = 'helm.sh/resource-policy';
const OPERATOR_MARKS: typeof MARKS = [['fluxcd.controlplane.io/prune', 'disabled', 'prune-disabled']];

/** The controllers of these kinds copy a parent's labels, and may leave no owner reference. */
const GENERATED_KINDS = new Set(['/Endpoints', 'discovery.k8s.io/EndpointSlice', 'apps/ControllerRevision']);
const FLUX_MANAGER = /kustomize|helm|flux/i;
const OTHER_CONTROLLER =
  /controller|operator|^manager$|^k3s|external-?secrets|velero|reflector|replicator|kyverno|cert-manager/i;
const OWNER_LABEL_FIELD = /"f:[\w.]*fluxcd\.(controlplane\.)?io\/name"/;

const fieldsOf = ({ fieldsV1 = {} }: JsonObject): string => text(fieldsV1) ?? JSON.stringify(fieldsV1);

function keepOf(metadata: JsonObject): Labelled['keep'] {
  if (text(record(metadata.annotations)[HELM_POLICY])?.toLowerCase() !== 'keep') return null;
  const byHelm = records(metadata.managedFields).some(
    (entry) => entry.manager === 'helm-controller' && fieldsOf(entry).includes(`"f:${HELM_POLICY}"`),
  );
  return byHelm ? 'by-helm' : 'by-other';
}

/** Managed fields tell who wrote Flux's labels. */
function labelsWereCopied(metadata: JsonObject): boolean {
  const entries = records(metadata.managedFields);
  if (entries.some(({ manager }) => FLUX_MANAGER.test(text(manager) ?? ''))) return false;
  return entries.some(
    (entry) => OTHER_CONTROLLER.test(text(entry.manager) ?? '') && OWNER_LABEL_FIELD.test(fieldsOf(entry)),
  );
}

/** Null for all that is neither Terminating nor applied by Flux. */
export function selectMetadata(
  cluster: string,
  resource: ApiResource,
  metadata: JsonObject,
): Deleting | Labelled | null {
  const labels = record(metadata.labels);
  const deletedAt = time(metadata.deletionTimestamp);
  const owner = ownerOf(cluster, labels);
  const name = text(metadata.name);
  if (!name || (!deletedAt && !owner)) return null;
  const { group, kind, plural } = resource;
  const namespace = text(metadata.namespace) ?? '';
  const uid = text(metadata.uid) ?? `${group}/${kind}/${namespace}/${name}`;
  const parents = records(metadata.ownerReferences);
  if (deletedAt) {
    const blocks = parents.flatMap((parent) => (parent.blockOwnerDeletion === true && text(parent.uid)) || []);
    const graceSeconds = Math.min(Math.max(number(metadata.deletionGracePeriodSeconds) ?? 0, 0), 2 ** 31);
    const deletion = { deletedAt, graceSeconds, finalizers: texts(metadata.finalizers), blocks, stale: false };
    return { cluster, group, kind, plural, namespace, name, uid, owner, ...deletion };
  }
  const annotations = record(metadata.annotations);
  const generated = parents.length > 0 || GENERATED_KINDS.has(`${group}/${kind}`) || 'helm.sh/hook' in annotations;
  if (!owner || generated || labelsWereCopied(metadata)) return null;
  const mark = (owner.kind === 'Kustomization' ? MARKS : OPERATOR_MARKS).find(([key, value]) =>
    [labels, annotations].some((marks) => text(marks[key])?.toLowerCase() === value),
  );
  const keep = keepOf(metadata);
  const optOut = owner.kind === 'HelmRelease' ? keep && 'resource-policy-keep' : (mark?.[2] ?? null);
  return { cluster, group, kind, plural, namespace, name, uid, owner, optOut, keep };
}
