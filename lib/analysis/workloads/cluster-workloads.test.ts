import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Draft, objectOf } from '../../fleet/test-fleet';
import { refKey } from '../../flux/ref';
import type { JsonObject } from '../../formats/json';
import { iso, MINUTE } from '../../formats/time';
import { ClusterWorkloads, type Coverage } from './cluster-workloads';
import { readPod } from './read-pod';
import { podSelectorOf, readWorkload } from './read-workload';
import { WORKLOAD_KINDS, workloadId } from './workload-kinds';
import { ROLLED_OUT } from './workloads';

const START = Date.parse('2026-01-01T00:00:00Z');
const LONG_AGO = iso(START - 600 * MINUTE);
const RUNNING: Draft = { ready: ['Unknown', 'Progressing'] };

interface Given {
  image?: string;
  generation?: number;
  appliedAt?: string;
  metadata?: JsonObject;
  spec?: JsonObject;
  status?: JsonObject;
}

const progressing = (reason: string, hash: string, at = LONG_AGO) => ({
  type: 'Progressing',
  status: reason === 'ProgressDeadlineExceeded' ? 'False' : 'True',
  reason,
  message: `ReplicaSet "web-${hash}" …`,
  lastUpdateTime: at,
});

/** Pods that exist, are updated and are available. */
const pods = (
  replicas: number,
  updatedReplicas: number,
  available: number,
  condition = progressing('NewReplicaSetAvailable', 'old'),
) => ({
  ...{ replicas, updatedReplicas, availableReplicas: available, readyReplicas: available },
  conditions: [condition],
});

const waiting = (reason: string, restartCount = 0) => ({
  containerStatuses: [{ name: 'app', image: 'web:2', restartCount, state: { waiting: { reason } } }],
});

/** One workload called `web`, in the inventory of one Kustomization. */
function stage(kind = 'Deployment') {
  const name = { kind, namespace: 'shop', name: 'web' };
  const id = workloadId(name);
  const state = new ClusterWorkloads();
  let [now, key] = [START, ''];
  const own = (draft: Draft = {}, ownerKind = 'Kustomization') => {
    const owner = objectOf(ownerKind, 'apps', { status: { inventory: { entries: [{ id }] } }, ...draft });
    key = refKey(owner);
    state.setOwner(key, owner);
  };
  const judge = (coverage: Coverage = () => 'current', caughtUp = true) => state.judge(key, coverage, caughtUp, now);
  /** In a few words: the state or the fault, and the Pod's problem. */
  const verdict = () => {
    const [found] = judge().unready;
    return found
      ? [found.fault ?? (found.newSpec ? 'rolling' : 'waiting'), found.reason?.type].join(' ').trim()
      : 'well';
  };
  const put = (
    { image = 'web:1', generation = 1, appliedAt = LONG_AGO, metadata, spec, status }: Given,
    listed = false,
  ) => {
    const managedFields = [{ manager: 'kustomize-controller', time: appliedAt }];
    const replicated = kind === 'Deployment' || kind === 'StatefulSet';
    const raw = {
      metadata: { ...name, uid: 'web', generation, managedFields, ...metadata },
      spec: {
        ...(replicated && { replicas: 2 }),
        selector: { matchLabels: { app: 'web' } },
        template: { image },
        ...spec,
      },
      status: { observedGeneration: generation, ...status },
    };
    state.setWorkload(readWorkload('folly', kind, raw), listed, now);
    return verdict();
  };
  own();
  return {
    own,
    put,
    judge,
    now: () => iso(now),
    needsPods: () => Boolean(state.unwell.get(id)?.podSelector),
    after(ms: number) {
      now += ms;
      return verdict();
    },
    pod(hash: string, status: JsonObject, creationTimestamp = iso(now)) {
      const metadata = {
        namespace: 'shop',
        name: `web-${hash}`,
        creationTimestamp,
        labels: { 'pod-template-hash': hash },
      };
      state.unwell.get(id)?.setPods([readPod(name, { metadata, status })]);
      return verdict();
    },
    remove() {
      state.removeWorkload(id, true, now);
      return verdict();
    },
  };
}

/** A Deployment that had rolled out, and whose new Pod has just been created. */
function rollingOut() {
  const t = stage();
  t.put({ status: pods(2, 2, 2) }, true);
  const next = { image: 'web:2', generation: 2, appliedAt: t.now() };
  expect(t.put({ ...next, status: { ...pods(2, 2, 2), observedGeneration: 1 } })).toBe('rolling');
  const updating = progressing('ReplicaSetUpdated', 'new', t.now());
  expect(t.put({ ...next, status: pods(3, 1, 2, updating) })).toBe('rolling');
  return { ...t, next, updating };
}

describe('a rollout', () => {
  it('is in progress until it ends, and then costs nothing', () => {
    const t = rollingOut();
    expect(t.judge().unready).toMatchObject([{ appliedAt: iso(START), since: iso(START), newSpec: true }]);
    expect(t.after(9 * MINUTE)).toBe('rolling');
    t.put({ ...t.next, status: pods(2, 2, 2, progressing('NewReplicaSetAvailable', 'new')) });
    expect([t.judge() === ROLLED_OUT, t.needsPods()]).toEqual([true, false]);
  });

  it('fails when its image has been retried, or its container has crashed three times', () => {
    const [pulling, crashing] = [rollingOut(), rollingOut()];
    expect([pulling.pod('new', waiting('ErrImagePull')), pulling.after(30_000)]).toEqual([
      'rolling image-pull',
      'stalled image-pull',
    ]);
    expect(crashing.pod('new', waiting('CrashLoopBackOff', 2))).toBe('rolling crash-loop');
    expect(crashing.pod('new', waiting('CrashLoopBackOff', 3))).toBe('stalled crash-loop');
    expect(crashing.pod('new', { containerStatuses: [{ ready: false, state: { running: {} } }] })).toBe(
      'stalled crash-loop',
    );
  });

  it('waits for an autoscaler to add a node, until its deadline', () => {
    const t = rollingOut();
    t.pod('new', { conditions: [{ reason: 'Unschedulable' }] });
    expect(t.after(9 * MINUTE)).toBe('rolling unschedulable');
    expect(t.put({ ...t.next, status: pods(3, 1, 2, progressing('ProgressDeadlineExceeded', 'new')) })).toBe(
      'stalled unschedulable',
    );
  });

  it('that mends a failure is not failed by the old Pod, nor by the old condition', () => {
    const t = rollingOut();
    const stalled = pods(3, 1, 2, progressing('ProgressDeadlineExceeded', 'new', t.now()));
    t.put({ ...t.next, status: stalled });
    expect(t.pod('new', waiting('CrashLoopBackOff', 9))).toBe('stalled crash-loop');
    t.after(MINUTE);
    const fix = { image: 'web:3', generation: 3, appliedAt: t.now() };
    expect(t.put({ ...fix, status: { ...stalled, observedGeneration: 2 } })).toBe('rolling');
    expect(t.put({ ...fix, status: stalled })).toBe('rolling');
    expect(t.put({ ...fix, status: pods(3, 1, 2, progressing('ReplicaSetUpdated', 'fix', t.now())) })).toBe('rolling');
  });

  it("fails with the API server's words when its Pods are refused", () => {
    const t = rollingOut();
    const refused = { type: 'ReplicaFailure', status: 'True', message: 'exceeded quota: pods' };
    t.put({ ...t.next, status: { ...pods(2, 0, 2), conditions: [t.updating, refused] } });
    t.after(30_000);
    expect(t.judge().unready).toMatchObject([{ fault: 'stalled', message: 'exceeded quota: pods' }]);
  });

  it("of a StatefulSet has ten minutes for each step, or its owner's longer timeout", () => {
    const t = stage('StatefulSet');
    const step = (updated: number) => ({
      image: 'db:2',
      status: { ...pods(2, updated, 1), conditions: [], currentRevision: 'a', updateRevision: 'b' },
    });
    t.put(step(1));
    t.after(9 * MINUTE);
    t.put(step(2));
    t.own({ spec: { timeout: '15m' } });
    expect([t.after(14 * MINUTE), t.after(MINUTE)]).toEqual(['rolling', 'stalled']);
  });

  it('includes more replicas from git, and not from an autoscaler', () => {
    const t = stage();
    t.put({ status: pods(2, 2, 2) }, true);
    expect(t.put({ generation: 2, spec: { replicas: 9 }, status: pods(9, 9, 2) })).toBe('well');
    expect([t.after(60 * MINUTE), t.needsPods()]).toEqual(['well', false]);
    expect(t.put({ generation: 3, appliedAt: t.now(), spec: { replicas: 12 }, status: pods(9, 9, 2) })).toBe('rolling');
  });
});

describe('a workload that had rolled out', () => {
  const down = (kind?: string) => {
    const t = stage(kind);
    t.put({ status: pods(2, 2, 2) }, true);
    expect(t.put({ status: pods(2, 2, 0) })).toBe('waiting');
    return t;
  };

  it('may be without Pods for a restart or a drain, and no longer', () => {
    const t = down();
    const ended = { containerStatuses: [{ restartCount: 40, state: { terminated: { exitCode: 1 } } }] };
    expect([t.pod('old', ended), t.after(4 * MINUTE)]).toEqual(['waiting crash-loop', 'waiting crash-loop']);
    expect(t.pod('old', {})).toBe('waiting');
    expect(t.after(MINUTE)).toBe('unavailable');
    expect(t.put({ status: pods(2, 2, 1) })).toBe('well');
  });

  it('stays failed while its container is ready for a moment between crashes', () => {
    const t = down();
    expect(t.pod('old', waiting('CrashLoopBackOff', 5))).toBe('unavailable crash-loop');
    const [{ since }] = t.judge().unready;
    expect([t.put({ status: pods(2, 2, 2) }), t.after(3000), t.put({ status: pods(2, 2, 0) })]).toEqual(
      Array(3).fill('unavailable crash-loop'),
    );
    expect(t.judge().unready[0].since).toBe(since);
    t.put({ status: pods(2, 2, 2) });
    expect(t.after(MINUTE)).toBe('well');
  });

  it('is well at once when it is scaled to zero', () => {
    const t = down();
    t.pod('old', waiting('CrashLoopBackOff', 5));
    expect(t.put({ generation: 2, spec: { replicas: 0 }, status: pods(0, 0, 0) })).toBe('well');
  });

  it('is not failed by a node that joins or is lost', () => {
    const t = stage('DaemonSet');
    const nodes = (desiredNumberScheduled: number, numberAvailable: number) => ({
      status: { desiredNumberScheduled, numberAvailable, updatedNumberScheduled: 3 },
    });
    t.put(nodes(3, 3), true);
    expect([t.put(nodes(4, 3)), t.put(nodes(3, 2)), t.after(60 * MINUTE)]).toEqual(['well', 'well', 'well']);
  });

  it('and was down before Headway started is loading until its Pods tell since when', () => {
    const t = stage('StatefulSet');
    t.put({ status: pods(2, 2, 0) }, true);
    expect(t.judge().check).toBe('loading');
    t.pod(
      'old',
      { conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: iso(START - 90 * MINUTE) }] },
      LONG_AGO,
    );
    expect(t.judge()).toMatchObject({
      check: 'checked',
      unready: [{ fault: 'unavailable', since: iso(START - 90 * MINUTE) }],
    });
  });
});

describe('a workload that is gone', () => {
  it('is missing once its owner has been at rest for a moment, and stays so during its next run', () => {
    const t = stage();
    t.put({ status: pods(2, 2, 2) }, true);
    t.own(RUNNING);
    expect([t.remove(), t.after(4 * MINUTE)]).toEqual(['waiting', 'waiting']);
    t.own();
    expect([t.after(0), t.after(5000)]).toEqual(['waiting', 'missing']);
    t.own(RUNNING);
    expect(t.after(0)).toBe('missing');
    t.own({ status: { inventory: { entries: [] } } });
    expect(t.judge()).toBe(ROLLED_OUT);
  });

  it('is not missing where it may not be read, has not been, or is on another cluster', () => {
    const t = stage();
    for (const check of ['forbidden', 'loading'] as const) expect(t.judge(() => check)).toEqual({ check, unready: [] });
    t.own({ spec: { kubeConfig: {} } });
    expect(t.judge()).toEqual({ check: 'remote', unready: [] });
  });
});

describe('a Job', () => {
  const ended = (type: string) => ({
    spec: { ttlSecondsAfterFinished: 0 },
    status: { conditions: [{ type, status: 'True' }] },
  });

  it('is in progress until it completes, and may then be removed', () => {
    const t = stage('Job');
    expect([t.put({}), t.put(ended('Complete')), t.remove(), t.after(MINUTE)]).toEqual([
      'rolling',
      'well',
      'well',
      'well',
    ]);
  });

  it('may run for hours', () => {
    const t = stage('Job');
    t.put({});
    expect([t.after(11 * MINUTE), t.put(ended('Failed')), t.remove()]).toEqual(['well', 'job-failed', 'job-failed']);
  });
});

describe('a claim', () => {
  const pending = { spec: { storageClassName: 'fast' }, status: { phase: 'Pending' } };

  it('may wait for its first Pod, but not for a volume that has been asked for', () => {
    const t = stage('PersistentVolumeClaim');
    expect([t.put(pending), t.after(60 * MINUTE)]).toEqual(['rolling', 'well']);
    const asked = { ...pending, metadata: { annotations: { 'volume.kubernetes.io/storage-provisioner': 'csi' } } };
    expect([t.put(asked), t.after(10 * MINUTE)]).toEqual(['rolling', 'unbound']);
    expect([t.put({ status: { phase: 'Bound' } }), t.put({ status: { phase: 'Lost' } })]).toEqual(['well', 'unbound']);
  });
});

describe('a release without an inventory', () => {
  const labels = { 'helm.toolkit.fluxcd.io/name': 'apps', 'helm.toolkit.fluxcd.io/namespace': 'flux-system' };
  const stalled = pods(3, 1, 2, progressing('ProgressDeadlineExceeded', 'new'));
  const released = (version: number): Draft => ({ status: { history: [{ version, status: 'deployed' }] } });

  it("owns what carries its labels, but for hooks and an operator's copies", () => {
    const t = stage();
    t.own(released(1), 'HelmRelease');
    expect(t.put({ metadata: { labels, annotations: { 'helm.sh/hook': 'test' } }, status: stalled })).toBe('well');
    expect(t.put({ metadata: { labels, ownerReferences: [{ kind: 'Redis' }] }, status: stalled })).toBe('well');
    expect(t.put({ metadata: { labels }, status: stalled })).toBe('stalled');
  });

  it('misses what is deleted between two upgrades, and not what an upgrade deletes', () => {
    const t = stage();
    t.own(released(1), 'HelmRelease');
    t.put({ metadata: { labels }, status: pods(2, 2, 2) });
    expect([t.remove(), t.after(5000)]).toEqual(['waiting', 'missing']);
    t.own(released(2), 'HelmRelease');
    expect(t.judge()).toBe(ROLLED_OUT);
  });
});

it('selects Pods by expressions too', () => {
  const matchExpressions = [
    { key: 'tier', operator: 'NotIn', values: ['a', 'b'] },
    { key: 'canary', operator: 'DoesNotExist' },
  ];
  expect(podSelectorOf({ spec: { selector: { matchLabels: { app: 'web' }, matchExpressions } } })).toBe(
    'app=web,tier notin (a,b),!canary',
  );
});

it('gives a verdict with valid times on any sequence of statuses, however malformed', () => {
  const field = fc.oneof(fc.integer({ min: -1, max: 3 }), fc.jsonValue({ maxDepth: 1 }), fc.constant(LONG_AGO));
  const condition = fc.record({
    type: fc.constantFrom('Progressing', 'Available', 'Failed'),
    status: fc.constantFrom('True', 'False'),
    lastUpdateTime: field,
    lastTransitionTime: field,
    message: field,
  });
  const status = fc.record({
    replicas: field,
    updatedReplicas: field,
    availableReplicas: field,
    phase: field,
    conditions: fc.array(condition),
  });
  const step = fc.record({
    status,
    spec: fc.record({ replicas: field, progressDeadlineSeconds: field, selector: field }),
    image: fc.constantFrom('a', 'b'),
  });
  fc.assert(
    fc.property(fc.constantFrom(...WORKLOAD_KINDS), fc.array(step), fc.boolean(), ({ kind }, steps, listed) => {
      const t = stage(kind);
      for (const each of steps) {
        t.put(each, listed);
        t.after(4 * MINUTE);
        for (const { state, fault, since } of t.judge().unready) {
          expect(state === 'failed').toBe(fault !== null);
          expect(since <= t.now()).toBe(true);
        }
      }
    }),
    { seed: 15, numRuns: 300 },
  );
});
