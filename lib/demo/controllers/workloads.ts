/** What the Deployment controller, the scheduler and a kubelet would make of a Deployment, at once. */
import { type JsonObject, number, record, records } from '../../formats/json';
import { type KubeObject, type Metadata, refOf, sha256, timestamp } from '../cluster';
import type { Context } from './context';

type Runtime = Pick<Context, 'cluster' | 'world' | 'nodes' | 'now'>;

const MANAGER = 'kube-controller-manager';

const ownedBy = ({ apiVersion, kind, metadata: { name, uid = '' } }: KubeObject): Metadata['ownerReferences'] => [
  { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true },
];

const setStatus = ({ cluster }: Runtime, object: KubeObject, status: JsonObject): Promise<unknown> =>
  cluster.patch(refOf(object), { status }, { manager: MANAGER, subresource: 'status' });

function podStatus({ world }: Runtime, containers: JsonObject[], time: string): JsonObject {
  const containerStatuses = containers.map(({ name, image }) => {
    const waiting = world.imageFault(String(image));
    const state = waiting ? { waiting } : { running: { startedAt: time } };
    const crashed = waiting?.reason === 'CrashLoopBackOff';
    const lastState = crashed ? { terminated: { exitCode: 1, reason: 'Error' } } : {};
    return {
      name,
      image,
      imageID: '',
      ready: !waiting,
      started: !waiting,
      restartCount: crashed ? 14 : 0,
      state,
      lastState,
    };
  });
  const ready = containerStatuses.every((each) => each.ready);
  const ran = containerStatuses.every((each) => each.ready || each.restartCount > 0);
  const readiness = ready ? { status: 'True' } : { status: 'False', reason: 'ContainersNotReady' };
  const conditions = [
    { type: 'PodScheduled', status: 'True', lastTransitionTime: time },
    { type: 'Ready', ...readiness, lastTransitionTime: time },
  ];
  return { phase: ran ? 'Running' : 'Pending', startTime: time, conditions, containerStatuses };
}

async function startPods(runtime: Runtime, replicaSet: KubeObject, template: JsonObject, count: number): Promise<void> {
  const { namespace, labels } = replicaSet.metadata;
  const spec = record(template.spec);
  const time = timestamp(runtime.now());
  for (let index = 0; index < count; index++) {
    const hash = sha256(`${replicaSet.metadata.name}${index}`);
    const name = `${replicaSet.metadata.name}-${hash.slice(0, 5)}`;
    const nodeName = runtime.nodes[Number.parseInt(hash.slice(0, 4), 16) % runtime.nodes.length];
    const metadata = { namespace, name, labels, ownerReferences: ownedBy(replicaSet) };
    const manifest = { apiVersion: 'v1', kind: 'Pod', metadata, spec: { ...spec, ...(nodeName && { nodeName }) } };
    const pod = await runtime.cluster.apply(manifest, { manager: MANAGER });
    await setStatus(runtime, pod, podStatus(runtime, records(spec.containers), time));
    const fault = records(spec.containers)
      .map(({ image }) => runtime.world.imageFault(String(image)))
      .find(Boolean);
    if (!fault) continue;
    const about = { involvedObject: { ...refOf(pod), uid: pod.metadata.uid }, source: { component: 'kubelet' } };
    const seen = { count: 1, firstTimestamp: time, lastTimestamp: time, type: 'Warning', reason: 'BackOff' };
    const event = { apiVersion: 'v1', kind: 'Event', metadata: { namespace, name: `${name}.backoff` } };
    await runtime.cluster.apply({ ...event, ...about, ...seen, message: fault.message }, { manager: 'kubelet' });
  }
}

const childrenOf = async ({ cluster }: Runtime, parent: KubeObject, kind: string): Promise<KubeObject[]> =>
  (await cluster.list({ apiVersion: kind === 'Pod' ? 'v1' : 'apps/v1', kind }, parent.metadata.namespace)).filter(
    ({ metadata }) => metadata.ownerReferences?.some(({ uid }) => uid === parent.metadata.uid),
  );

/** Old Pods keep serving until the new ones are ready, as in a rolling update. */
export async function rollOut(runtime: Runtime, deployment: KubeObject): Promise<void> {
  const { cluster } = runtime;
  const spec = record(deployment.spec);
  const template = record(spec.template);
  const replicas = number(spec.replicas) ?? 1;
  const hash = sha256(JSON.stringify(template) + replicas).slice(0, 10);
  const labels = { ...(record(record(template.metadata).labels) as Record<string, string>), 'pod-template-hash': hash };
  const { namespace, name, generation } = deployment.metadata;
  const broken = records(record(template.spec).containers).some(({ image }) => runtime.world.imageFault(String(image)));
  const earlier = generation === 1 ? [] : await childrenOf(runtime, deployment, 'ReplicaSet');
  const replicaSet = await cluster.apply(
    {
      apiVersion: 'apps/v1',
      kind: 'ReplicaSet',
      metadata: { namespace, name: `${name}-${hash}`, labels, ownerReferences: ownedBy(deployment) },
      spec: { replicas, selector: { matchLabels: labels }, template: { ...template, metadata: { labels } } },
    },
    { manager: MANAGER },
  );
  await startPods(runtime, replicaSet, template, replicas);
  const fresh = broken ? 0 : replicas;
  await setStatus(runtime, replicaSet, {
    replicas,
    readyReplicas: fresh,
    availableReplicas: fresh,
    observedGeneration: 1,
  });

  let serving = 0;
  for (const old of earlier.filter(({ metadata }) => metadata.uid !== replicaSet.metadata.uid)) {
    const ready = number(record(old.status).readyReplicas) ?? 0;
    if (broken && ready > 0) {
      serving += ready;
      continue;
    }
    for (const pod of await childrenOf(runtime, old, 'Pod')) await cluster.delete(refOf(pod));
    await cluster.delete(refOf(old));
  }

  const time = timestamp(runtime.now());
  const condition = (type: string, holds: boolean, reason: string, message: string): JsonObject => ({
    type,
    status: holds ? 'True' : 'False',
    reason,
    message,
    lastUpdateTime: time,
    lastTransitionTime: time,
  });
  const available = fresh + serving;
  const set = `ReplicaSet "${replicaSet.metadata.name}"`;
  await setStatus(runtime, deployment, {
    observedGeneration: generation,
    replicas: replicas + serving,
    updatedReplicas: replicas,
    readyReplicas: available || null,
    availableReplicas: available || null,
    unavailableReplicas: replicas - fresh || null,
    conditions: [
      available >= replicas
        ? condition('Available', true, 'MinimumReplicasAvailable', 'Deployment has minimum availability.')
        : condition('Available', false, 'MinimumReplicasUnavailable', 'Deployment does not have minimum availability.'),
      broken
        ? condition('Progressing', false, 'ProgressDeadlineExceeded', `${set} has timed out progressing.`)
        : condition('Progressing', true, 'NewReplicaSetAvailable', `${set} has successfully progressed.`),
    ],
  });
}
