import { redactText } from '../../flux/redact';
import { type JsonObject, number, record, records, text } from '../../formats/json';
import { command } from '../../formats/shell';
import { clip } from './parse-message';

/** Worst first. */
export const POD_PROBLEMS = [
  'image-pull',
  'config',
  'out-of-memory',
  'crash-loop',
  'unschedulable',
  'failed',
  'not-ready',
] as const;

export interface PodProblem {
  type: (typeof POD_PROBLEMS)[number];
  namespace: string;
  pod: string;
  container: string | null;
  image: string | null;
  /** The kubelet's or the scheduler's own words. */
  detail: string | null;
}

const PULL = new Set([
  'ErrImagePull',
  'ImagePullBackOff',
  'InvalidImageName',
  'ErrImageNeverPull',
  'RegistryUnavailable',
]);
const CONFIG = new Set(['CreateContainerConfigError', 'CreateContainerError', 'RunContainerError']);

function containerProblem(status: JsonObject): Pick<PodProblem, 'type' | 'detail'> | null {
  const waiting = record(record(status.state).waiting);
  const reason = text(waiting.reason) ?? '';
  if (PULL.has(reason)) return { type: 'image-pull', detail: text(waiting.message) };
  if (CONFIG.has(reason)) return { type: 'config', detail: text(waiting.message) };
  const looping = reason === 'CrashLoopBackOff';
  const ended = record(record(looping ? status.lastState : status.state).terminated);
  const exitCode = number(ended.exitCode);
  if (ended.reason === 'OOMKilled') return { type: 'out-of-memory', detail: null };
  if (!looping && !exitCode) return null;
  const type = looping || number(status.restartCount) ? 'crash-loop' : 'failed';
  return { type, detail: exitCode === null ? null : `exit code ${exitCode}` };
}

export const worstProblem = (problems: PodProblem[]): PodProblem | null =>
  problems.toSorted((a, b) => POD_PROBLEMS.indexOf(a.type) - POD_PROBLEMS.indexOf(b.type))[0] ?? null;

/** Why a Pod does not run; null if it runs, has finished, is still starting or is on its way out. */
export function podProblem(pod: JsonObject): PodProblem | null {
  const [metadata, spec, status] = [record(pod.metadata), record(pod.spec), record(pod.status)];
  if (metadata.deletionTimestamp || status.phase === 'Succeeded') return null;
  const containers = [...records(spec.initContainers), ...records(spec.containers)];
  const problem = (type: PodProblem['type'], detail: string | null, container?: JsonObject): PodProblem => ({
    type,
    namespace: text(metadata.namespace) ?? '',
    pod: text(metadata.name) ?? '',
    container: text(container?.name),
    image: text(containers.find(({ name }) => name === container?.name)?.image) ?? text(container?.image),
    detail: detail && clip(redactText(detail.slice(0, 4096)), 240),
  });
  const statuses = [...records(status.initContainerStatuses), ...records(status.containerStatuses)];
  const worst = worstProblem(
    statuses.flatMap((each) => {
      const found = containerProblem(each);
      return found ? [problem(found.type, found.detail, each)] : [];
    }),
  );
  if (worst) return worst;
  const unscheduled = records(status.conditions).find(({ reason }) => reason === 'Unschedulable');
  if (unscheduled) return problem('unschedulable', text(unscheduled.message));
  if (status.phase === 'Failed') return problem('failed', text(status.message) ?? text(status.reason));
  const unready = records(status.containerStatuses).find((each) => each.ready === false && record(each.state).running);
  return unready ? problem('not-ready', null, unready) : null;
}

export interface PodAdvice {
  /** Fixed words, for a title. */
  label: string;
  /** A clause that names the image, container or Pod. */
  clause: string;
  remedy: string;
}

export function podAdvice({ type, namespace, pod, container, image, detail }: PodProblem): PodAdvice {
  const where = `${container ? `container ${container} of ` : ''}Pod ${namespace}/${pod}`;
  const why = detail ? ` (${detail})` : '';
  switch (type) {
    case 'image-pull':
      return {
        label: 'an image cannot be pulled',
        clause: `image ${image ?? `of ${where}`} cannot be pulled`,
        remedy: 'Push that image, correct its name or tag in git, or give the Pod a pull secret that may read it.',
      };
    case 'config':
      return {
        label: 'a container cannot be created',
        clause: `${where} cannot be created${why}`,
        remedy: 'Create the Secret, ConfigMap or key that the container refers to, or correct its spec in git.',
      };
    case 'out-of-memory':
      return {
        label: 'a container runs out of memory',
        clause: `${where} is killed for running out of memory`,
        remedy: "Raise the container's memory limit in git, or find what makes it use more.",
      };
    case 'crash-loop':
      return {
        label: 'a container keeps crashing',
        clause: `${where} keeps crashing${why}`,
        remedy: "Read the log of the container's last run and fix what it reports.",
      };
    case 'unschedulable':
      return {
        label: 'a Pod cannot be scheduled',
        clause: `${where} cannot be scheduled${why}`,
        remedy: "Add capacity, or correct the Pod's requests, selectors, tolerations or volume claims in git.",
      };
    case 'failed':
      return {
        label: 'a Pod failed',
        clause: `${where} failed${why}`,
        remedy: 'Read its log and fix what it reports.',
      };
    case 'not-ready':
      return {
        label: 'a Pod is not ready',
        clause: `${where} runs and is not ready`,
        remedy: 'Find in its log and events why its readiness probe fails.',
      };
  }
}

export function podCommands(cluster: string, { type, namespace, pod, container }: PodProblem): string[] {
  const describe = command('kubectl', cluster, 'describe', 'pod', pod, '-n', namespace);
  if (!container || type === 'image-pull' || type === 'config') return [describe];
  const previous = type === 'crash-loop' || type === 'out-of-memory' ? ['--previous'] : [];
  return [
    command('kubectl', cluster, 'logs', pod, '-n', namespace, '-c', container, ...previous, '--tail=100'),
    describe,
  ];
}
