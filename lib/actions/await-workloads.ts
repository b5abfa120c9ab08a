import { podAdvice, podProblem, worstProblem } from '../analysis/diagnosis/pod-problem';
import type { Ref } from '../api/ref';
import { isApplier } from '../flux/kinds';
import { OWNER_LABELS } from '../flux/owner-labels';
import { redactText } from '../flux/redact';
import { type JsonObject, number, record, records, text } from '../formats/json';
import { plural } from '../formats/plural';
import type { KubeClient } from '../kube/client';
import { hasStatus } from '../kube/error';
import { resourcePath } from '../kube/paths';
import { failed, type Outcome, type StepProgress, skipped, succeeded } from './step';
import { awaitOutcome, type StepContext } from './step-context';

const WORKLOADS = { Deployment: 'deployments', StatefulSet: 'statefulsets', DaemonSet: 'daemonsets' };
const APPLIER_LABELS = OWNER_LABELS.filter(({ kind }) => isApplier(kind));
/** These do not pass by themselves, unlike a Pod that waits for a node or for its probe. */
const LASTING = new Set(['image-pull', 'config', 'out-of-memory', 'crash-loop']);
const EXAMINED_WORKLOADS = 5;

interface Workload {
  kind: string;
  raw: JsonObject;
}

/** What `kubectl rollout status` waits for. */
export function isRolledOut({ kind, raw }: Workload): boolean {
  const spec = record(raw.spec);
  const of = (field: string): number => number(record(raw.status)[field]) ?? 0;
  if (of('observedGeneration') < (number(record(raw.metadata).generation) ?? 0)) return false;
  const strategy = record(spec.updateStrategy);
  const byHand = strategy.type === 'OnDelete' || spec.paused === true;
  if (kind === 'DaemonSet') {
    const wanted = of('desiredNumberScheduled');
    return of('numberAvailable') >= wanted && (byHand || of('updatedNumberScheduled') >= wanted);
  }
  const wanted = number(spec.replicas) ?? 1;
  if (kind === 'StatefulSet') {
    const kept = number(record(strategy.rollingUpdate).partition) ?? 0;
    return of('readyReplicas') >= wanted && (byHand || of('updatedReplicas') >= wanted - kept);
  }
  const updated = of('updatedReplicas');
  return of('availableReplicas') >= wanted && (byHand || (updated >= wanted && of('replicas') <= updated));
}

/** Ready can mean applied and no more, so the workloads that Flux applied are asked themselves. */
export async function checkPods(context: StepContext, { cluster }: Ref): Promise<Outcome> {
  const client = context.clusters.client(cluster);
  if (!client) return failed(`${cluster} has left the kubeconfig.`);
  const probe = async (): Promise<StepProgress> => {
    const { total, unfinished } = await listWorkloads(client, context.signal);
    for (const workload of unfinished.slice(0, EXAMINED_WORKLOADS)) {
      const fault = await faultOf(client, workload);
      if (fault) return failed(redactText(`${nameOf(workload)}: ${fault}.`));
    }
    const [first] = unfinished;
    if (first)
      return {
        waiting: `Waiting for the Pods of ${nameOf(first)}${unfinished.length > 1 ? ` and ${unfinished.length - 1} more` : ''}.`,
      };
    return succeeded(
      total > 0 ? `${plural(total, 'workload runs', 'workloads run')} as applied.` : 'Flux applied no workload here.',
    );
  };
  try {
    return await awaitOutcome(context, probe, { onChange: false });
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    return skipped('Not checked: Headway may not list deployments, statefulsets and daemonsets in all namespaces.');
  }
}

async function listWorkloads(
  client: KubeClient,
  signal: AbortSignal,
): Promise<{ total: number; unfinished: Workload[] }> {
  const seen = new Set<unknown>();
  const unfinished: Workload[] = [];
  for (const [kind, plural] of Object.entries(WORKLOADS)) {
    for (const label of APPLIER_LABELS) {
      const path = resourcePath({ group: 'apps', version: 'v1', plural });
      for await (const { items } of client.list(path, { labelSelector: label.name, signal })) {
        for (const raw of items) {
          const { uid, deletionTimestamp } = record(raw.metadata);
          if (seen.has(uid) || deletionTimestamp) continue;
          seen.add(uid);
          if (!isRolledOut({ kind, raw })) unfinished.push({ kind, raw });
        }
      }
    }
  }
  return { total: seen.size, unfinished };
}

function nameOf({ kind, raw }: Workload): string {
  const { namespace, name } = record(raw.metadata);
  return `${kind} ${namespace}/${name}`;
}

async function faultOf(client: KubeClient, { raw }: Workload): Promise<string | null> {
  const spec = record(raw.spec);
  const labels = Object.entries(record(record(spec.selector).matchLabels));
  const path = resourcePath(
    { group: '', version: 'v1', plural: 'pods' },
    { namespace: text(record(raw.metadata).namespace) },
  );
  const query = { labelSelector: labels.map(([key, value]) => `${key}=${value}`).join(','), limit: 100 };
  const pods = labels.length > 0 ? records((await client.get(path, { query }).catch(() => ({ items: [] }))).items) : [];
  const problem = worstProblem(newPods(raw, pods).flatMap((pod) => podProblem(pod) ?? []));
  if (problem && LASTING.has(problem.type)) return podAdvice(problem).clause;
  const status = record(raw.status);
  const overdue = records(status.conditions).some(({ reason }) => reason === 'ProgressDeadlineExceeded');
  if (!overdue || status.observedGeneration !== record(raw.metadata).generation) return null;
  return problem ? podAdvice(problem).clause : 'it made no progress within its deadline';
}

/** A broken Pod of the old version is what the commit may be mending. */
export function newPods(workload: JsonObject, pods: JsonObject[]): JsonObject[] {
  const status = record(workload.status);
  const observed = status.observedGeneration === record(workload.metadata).generation;
  if (!observed || !(status.updatedReplicas || status.updatedNumberScheduled)) return [];
  const images = imagesOf(record(record(record(workload.spec).template).spec));
  const createdAt = (pod: JsonObject): string => text(record(pod.metadata).creationTimestamp) ?? '';
  const alike = pods
    .filter((pod) => !record(pod.metadata).deletionTimestamp)
    .filter((pod) => images.every((image) => imagesOf(record(pod.spec)).includes(image)))
    .sort((a, b) => createdAt(b).localeCompare(createdAt(a)));
  // Only a StatefulSet names its new version. Elsewhere it is that of the youngest Pod.
  const wanted = status.updateRevision ?? versionOf(alike[0] ?? {});
  return alike.filter((pod) => versionOf(pod) === wanted);
}

function versionOf(pod: JsonObject): unknown {
  const labels = record(record(pod.metadata).labels);
  return labels['pod-template-hash'] ?? labels['controller-revision-hash'];
}

const imagesOf = (podSpec: JsonObject): unknown[] => records(podSpec.containers).map(({ image }) => image);
