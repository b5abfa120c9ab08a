/** The lab has no node, so this gives each Pod the status that a kubelet would. No container runs. */
import { type Cluster, type KubeObject, refOf, timestamp } from '../../../lib/demo/cluster';
import { type JsonObject, record, records, texts } from '../../../lib/formats/json';

/** Runs something in a Pod's stead. `start` resolves once that is ready, and at once for a Pod that it leaves alone. */
export interface PodRunner {
  start(pod: KubeObject): Promise<void>;
  stop(pod: KubeObject): Promise<void>;
}

/** A registry under `.invalid` cannot be reached, and the command `false` fails, as on a real node. */
function stateOf({ image, command }: JsonObject, runsToEnd: boolean, time: string): JsonObject {
  if (/^[^/]+\.invalid\//.test(String(image))) {
    return { waiting: { reason: 'ImagePullBackOff', message: `Back-off pulling image "${image}"` } };
  }
  if (!runsToEnd) return { running: { startedAt: time } };
  const exitCode = Number(texts(command)[0] === 'false');
  return { terminated: { exitCode, reason: exitCode ? 'Error' : 'Completed', startedAt: time, finishedAt: time } };
}

function statusOf(pod: KubeObject): JsonObject {
  const time = timestamp(Date.now());
  const { containers, restartPolicy } = record(pod.spec);
  const containerStatuses = records(containers).map((container) => {
    const state = stateOf(container, restartPolicy !== 'Always', time);
    const ready = 'running' in state;
    return { name: container.name, image: container.image, imageID: '', ready, started: ready, restartCount: 0, state };
  });
  const states = containerStatuses.map(({ state }) => state);
  const ready = containerStatuses.every((each) => each.ready);
  const ended = states.some(({ terminated }) => record(terminated).exitCode) ? 'Failed' : 'Succeeded';
  const readiness = ready ? { status: 'True' } : { status: 'False', reason: 'ContainersNotReady' };
  return {
    phase: ready ? 'Running' : states.some(({ waiting }) => waiting) ? 'Pending' : ended,
    startTime: time,
    conditions: [
      { type: 'PodScheduled', status: 'True', lastTransitionTime: time },
      { type: 'Ready', ...readiness, lastTransitionTime: time },
    ],
    containerStatuses,
  };
}

/** Resolves with the function that stops it. */
export function startKubelet(
  cluster: Cluster,
  runner: PodRunner,
  onError: (error: unknown) => void,
): Promise<() => void> {
  const started = new Set<string | undefined>();
  const start = async (pod: KubeObject): Promise<void> => {
    await runner.start(pod);
    await cluster.patch(refOf(pod), { status: statusOf(pod) }, { manager: 'kubelet', subresource: 'status' });
  };
  return cluster.watch({ apiVersion: 'v1', kind: 'Pod' }, (pod, deleted) => {
    const { uid } = pod.metadata;
    if (deleted) {
      started.delete(uid);
      runner.stop(pod).catch(onError);
    } else if (!started.has(uid)) {
      started.add(uid);
      start(pod).catch(onError);
    }
  });
}
