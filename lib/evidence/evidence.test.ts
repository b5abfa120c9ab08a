import { describe, expect, it } from 'vitest';
import { podProblem } from '../analysis/diagnosis/pod-problem';
import { helmDiff } from './helm-diff';
import { controllerLine } from './logs';
import { healthOf } from './object-health';
import { boundedDiff, diffLines } from './yaml-diff';

describe('healthOf', () => {
  const rollout = (status: object) => ({
    metadata: { generation: 2 },
    spec: { replicas: 2 },
    status: { observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2, ...status },
  });

  it.each([
    ['apps/Deployment', rollout({}), 'ready'],
    ['apps/Deployment', rollout({ observedGeneration: 1 }), 'reconciling'],
    ['apps/Deployment', rollout({ replicas: 3, updatedReplicas: 1 }), 'reconciling'],
    ['apps/Deployment', rollout({ conditions: [{ type: 'Progressing', status: 'False' }] }), 'failed'],
    ['apps/DaemonSet', { status: {} }, 'reconciling'],
    ['batch/Job', { status: { conditions: [{ type: 'Failed', status: 'True' }] } }, 'failed'],
    ['/Service', { spec: { type: 'LoadBalancer' } }, 'reconciling'],
    ['example.com/Widget', { status: { conditions: [{ type: 'Ready', status: 'False' }] } }, 'failed'],
    ['example.com/Deployment', {}, 'present'],
  ])('finds %s %j %s', (id, object, health) => {
    const [group = '', kind = ''] = id.split('/');
    expect(healthOf(group, kind, object).health).toBe(health);
  });
});

describe('podProblem', () => {
  const waiting = (reason: string, lastState = {}) => [{ name: 'web', state: { waiting: { reason } }, lastState }];

  it.each([
    [{ initContainerStatuses: waiting('ErrImagePull'), containerStatuses: waiting('PodInitializing') }, 'image-pull'],
    [{ containerStatuses: waiting('CrashLoopBackOff', { terminated: { exitCode: 1 } }) }, 'crash-loop'],
    [{ containerStatuses: waiting('CrashLoopBackOff', { terminated: { reason: 'OOMKilled' } }) }, 'out-of-memory'],
    [{ conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }] }, 'unschedulable'],
    [{ containerStatuses: waiting('ContainerCreating') }, undefined],
    [
      { containerStatuses: [{ ready: true, state: { running: {} }, lastState: { terminated: { exitCode: 1 } } }] },
      undefined,
    ],
  ])('reads %j as %s', (status, type) => {
    expect(podProblem({ status })?.type).toBe(type);
  });
});

describe('controllerLine', () => {
  const ref = { cluster: 'folly', kind: 'HelmChart', namespace: 'shop', name: 'web' };
  const subject = { namespace: 'shop', name: 'web' };
  const at = '2026-03-01T03:00:00Z';

  it('reads the current, the old and the console encoding, redacted', () => {
    const error = 'Get "https://bot:hunter2@charts.example.com": EOF';
    const lines = [
      JSON.stringify({ level: 'error', msg: 'Failed', error, HelmChart: subject }),
      JSON.stringify({ level: 'error', msg: 'Failed', error, 'reconciler kind': 'HelmChart', ...subject }),
      `${at}\tERROR\tFailed\t${JSON.stringify({ error, HelmChart: subject })}`,
    ];
    for (const line of lines) {
      expect(controllerLine(`${at} ${line}`, ref)).toEqual({
        at,
        level: 'error',
        text: 'Failed: Get "https://charts.example.com": EOF',
      });
    }
  });

  it('leaves out the same name in another kind or namespace', () => {
    expect(controllerLine(JSON.stringify({ controllerKind: 'HelmRepository', ...subject }), ref)).toBeNull();
    expect(controllerLine(JSON.stringify({ HelmChart: { ...subject, namespace: 'other' } }), ref)).toBeNull();
  });
});

it('reveals only inline values of a release that also takes values from a Secret', () => {
  const release = {
    config: { tag: 'inline-tag', db: { password: 'PLANTED-1' }, token: 'PLANTED-2' },
    manifest: '---\nkind: ConfigMap\nmetadata: {name: web}\ndata: {name: PLANTED-1}\n',
  };
  const valuesFrom = [{ kind: 'Secret' }, { kind: 'Secret', targetPath: 'token' }];
  const shown = JSON.stringify(
    helmDiff(null, release, { values: { tag: 'inline-tag', token: 'overridden' }, valuesFrom }),
  );
  expect(shown).toContain('tag: inline-tag');
  expect(shown).toContain('come from a Secret');
  expect(shown).not.toContain('PLANTED');
});

it('says when a diff is cut', () => {
  const { lines, notes } = boundedDiff(diffLines(undefined, Array(2500).fill('x')));
  expect(lines).toHaveLength(2000);
  expect(notes).toEqual([expect.stringContaining('2000 of 2500')]);
});
