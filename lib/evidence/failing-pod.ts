import { flatten } from '../analysis/diagnosis/parse-message';
import { type PodProblem, worstProblem } from '../analysis/diagnosis/pod-problem';
import { awaited, failedHook } from '../analysis/diagnosis/unready-workloads';
import type { InventoryItem } from '../flux/inventory-id';
import type { FluxObject } from '../flux/object';
import { uniqueBy } from '../formats/collections';
import { record, text } from '../formats/json';
import { orNote, type Reader } from './cluster-reader';
import { isWorkload, labelledItems, readItemTrees, recordedItems } from './inventory';
import { JOB } from './workload-tree';

const MAX_WORKLOADS = 20;
const GROUPS: Record<string, string> = { Job: 'batch', Pod: '', PersistentVolumeClaim: '' };

const failuresOf = ({ conditions }: FluxObject): string[] =>
  conditions.flatMap(({ status, message }) => (status === 'False' ? flatten(message) : []));

/** What the object's messages say that it waited for. Helm 3 names a hook's Job or Pod without its namespace. */
function namedItems(object: FluxObject): InventoryItem[] {
  const recorded = recordedItems(object);
  const namespace = object.targetNamespace ?? object.namespace;
  const named = failuresOf(object).flatMap((message) => {
    const [, kind, name] = /\b(job|pod) (\w[\w.-]{0,252}) failed/.exec(message) ?? [];
    return [...awaited(message), ...(name ? [{ kind: kind === 'job' ? 'Job' : 'Pod', namespace, name }] : [])];
  });
  return named.map((each) => ({
    ...each,
    group:
      recorded.find(({ kind, name }) => kind === each.kind && name === each.name)?.group ?? GROUPS[each.kind] ?? 'apps',
  }));
}

/** A hook is in no inventory, and may lack Flux's labels, so it is known by the release's name. */
async function hookJobs(reader: Reader, notes: Set<string>, object: FluxObject): Promise<InventoryItem[]> {
  const namespace = object.targetNamespace ?? object.namespace;
  const release = object.release?.releaseName;
  const listed = await orNote(notes, reader.list(JOB, namespace, { metadataOnly: true }));
  return (listed?.items ?? []).flatMap(({ metadata }) => {
    const { name, labels, annotations } = record(metadata);
    const instance = text(record(labels)['app.kubernetes.io/instance']);
    const own = instance ? instance === release : String(name).startsWith(`${release}-`);
    return own && 'helm.sh/hook' in record(annotations)
      ? { group: 'batch', kind: 'Job', namespace, name: String(name) }
      : [];
  });
}

/** The worst Pod of what a failed object waited for, read from the cluster. */
export async function findFailingPod(reader: Reader, object: FluxObject): Promise<PodProblem | null> {
  const notes = new Set<string>();
  const unnamed = async (): Promise<InventoryItem[]> => {
    if (object.release && failuresOf(object).some(failedHook)) return hookJobs(reader, notes, object);
    const applied = [...(object.release ? await labelledItems(reader, notes, object) : []), ...recordedItems(object)];
    // A CronJob's failed runs hold up no release.
    return applied.filter((item) => isWorkload(item) && item.kind !== 'CronJob');
  };
  // Where the message names what it waited for, a Pod of anything else is not the cause.
  const named = namedItems(object);
  const items = uniqueBy(
    named.length > 0 ? named : await unnamed(),
    ({ kind, namespace, name }) => `${kind}/${namespace}/${name}`,
  );
  const branches = await readItemTrees(reader, notes, items.slice(0, MAX_WORKLOADS));
  return worstProblem(branches.flatMap(({ node, problems }) => (node.health === 'ready' ? [] : problems)));
}

/** Whether a Pod that was seen to fail during the object's attempt can be what the object waited for. */
export function isAwaited(object: FluxObject, { namespace, pod }: PodProblem): boolean {
  const named = namedItems(object);
  if (named.length === 0) return !failuresOf(object).some(failedHook);
  return named.some((each) => each.namespace === namespace && pod.startsWith(`${each.name}-`));
}
