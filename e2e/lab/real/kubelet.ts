/** The lab's node is only an object, so this gives each Pod and claim the status that it would get. No container runs. */
import { type Cluster, type KubeObject, refOf, timestamp } from '../../../lib/demo/cluster';
import { type JsonObject, record, records, text, texts } from '../../../lib/formats/json';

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
  const exitCode = Number(texts(command)[0] === 'false');
  if (runsToEnd) return endedWith(exitCode, time);
  return exitCode
    ? { waiting: { reason: 'CrashLoopBackOff', message: 'back-off 40s restarting failed container' } }
    : { running: { startedAt: time } };
}

const endedWith = (exitCode: number, time: string): JsonObject => ({
  terminated: { exitCode, reason: exitCode ? 'Error' : 'Completed', startedAt: time, finishedAt: time },
});

function statusOf(pod: KubeObject): JsonObject {
  const time = timestamp(Date.now());
  const { containers, restartPolicy } = record(pod.spec);
  const containerStatuses = records(containers).map((container) => {
    const state = stateOf(container, restartPolicy !== 'Always', time);
    const ready = 'running' in state;
    const crashed = record(state.waiting).reason === 'CrashLoopBackOff';
    const restarts = crashed ? { restartCount: 3, lastState: endedWith(1, time) } : { restartCount: 0 };
    return { name: container.name, image: container.image, imageID: '', ready, started: ready, ...restarts, state };
  });
  const states = containerStatuses.map(({ state }) => state);
  const ready = containerStatuses.every((each) => each.ready);
  const ended = states.some(({ terminated }) => record(terminated).exitCode) ? 'Failed' : 'Succeeded';
  const readiness = ready ? { status: 'True' } : { status: 'False', reason: 'ContainersNotReady' };
  return {
    phase:
      ready || containerStatuses.some(({ restartCount }) => restartCount)
        ? 'Running'
        : states.some(({ waiting }) => waiting)
          ? 'Pending'
          : ended,
    startTime: time,
    conditions: [
      { type: 'PodScheduled', status: 'True', lastTransitionTime: time },
      { type: 'Ready', ...readiness, lastTransitionTime: time },
    ],
    containerStatuses,
  };
}

const CLAIM = { apiVersion: 'v1', kind: 'PersistentVolumeClaim' };
const STATUS = { manager: 'kubelet', subresource: 'status' } as const;
const UNBOUND = '0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims.';

/** Every claim gets a volume, unless it names a class under `.invalid`. */
const canBind = (claim: KubeObject): boolean => !String(record(claim.spec).storageClassName).endsWith('.invalid');

async function waitsForVolume(cluster: Cluster, { spec, metadata: { namespace } }: KubeObject): Promise<boolean> {
  const names = records(record(spec).volumes).flatMap(
    (each) => text(record(each.persistentVolumeClaim).claimName) ?? [],
  );
  const claims = await Promise.all(names.map((name) => cluster.get({ ...CLAIM, namespace, name })));
  return claims.some((claim) => claim && !canBind(claim));
}

/** Resolves with the function that stops it. */
export async function startKubelet(
  cluster: Cluster,
  runner: PodRunner,
  onError: (error: unknown) => void,
): Promise<() => void> {
  // A DaemonSet needs a node, which is born with a taint that nothing here would lift.
  const node = await cluster.apply(
    { apiVersion: 'v1', kind: 'Node', metadata: { name: 'node-1' } },
    { manager: 'kubelet' },
  );
  await cluster.patch(refOf(node), { spec: { taints: null } }, { manager: 'kubelet' });
  const stopClaims = await cluster.watch(CLAIM, (claim, deleted) => {
    if (deleted || record(claim.status).phase !== 'Pending' || !canBind(claim)) return;
    cluster.patch(refOf(claim), { status: { phase: 'Bound' } }, STATUS).catch(onError);
  });
  const started = new Set<string | undefined>();
  const start = async (pod: KubeObject): Promise<void> => {
    await runner.start(pod);
    const unschedulable = { type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: UNBOUND };
    const status = (await waitsForVolume(cluster, pod)) ? { conditions: [unschedulable] } : statusOf(pod);
    await cluster.patch(refOf(pod), { status }, STATUS);
  };
  const stopPods = await cluster.watch({ apiVersion: 'v1', kind: 'Pod' }, (pod, deleted) => {
    const { uid } = pod.metadata;
    if (deleted) {
      started.delete(uid);
      runner.stop(pod).catch(onError);
    } else if (!started.has(uid)) {
      started.add(uid);
      start(pod).catch(onError);
    }
  });
  return () => {
    stopClaims();
    stopPods();
  };
}
