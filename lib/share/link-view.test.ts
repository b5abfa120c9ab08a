import { describe, expect, test } from 'vitest';
import { ALL_PERMISSIONS } from '../access/viewer';
import { incident } from '../analysis/incidents/create-incident';
import { incidentsOf } from '../analysis/incidents/fleet-incidents';
import { overviewOf } from '../analysis/overview/overview';
import { filterForViewer } from '../analysis/permissions/filter-for-viewer';
import type { FleetView } from '../analysis/view/fleet-view';
import type { Coverage, Terminating } from '../api/deletion';
import { connected, objectOf, testFleet } from '../fleet/test-fleet';
import { type LinkTarget, linkTargetOf } from './link-target';
import { linkViewOf } from './link-view';

const subjectIn = (view: FleetView) => linkTargetOf(view, { incident: incidentsOf(view)[0]?.id }, ALL_PERMISSIONS);

function verdictOf(view: FleetView, subject: LinkTarget, scans: Coverage[] = [], ready: string[] = []) {
  const linkView = linkViewOf(view, subject, ALL_PERMISSIONS, { scans, readySince: new Set(ready) });
  const overview = overviewOf(filterForViewer(view, linkView.permissions), 0);
  return {
    ...linkView.verdict(overview),
    clusters: overview.clusters.map(({ name }) => name),
    hasEnded: linkView.hasEnded,
  };
}

const levelOf = (...args: Parameters<typeof verdictOf>) => verdictOf(...args).level;

test('a stuck deletion is over only once a scan has looked for it', () => {
  const { fleet } = testFleet();
  const root = { cluster: 'folly', kind: 'Namespace', namespace: '', name: 'shop' };
  const diagnosis = { cause: 'c', title: 'Stuck', summary: '', remedy: '', commands: [], reconcileHelps: false };
  fleet.setDeletions('folly', {
    terminating: [{ ...root, group: '' } as Terminating],
    leftovers: [],
    incidents: [incident({ type: 'terminating', severity: 'warning', root, diagnosis })],
  });
  fleet.flush();
  const subject = subjectIn(fleet.view);
  const afterRestart = (sweptAt: string | null, ...unchecked: string[]) => {
    const notChecked = unchecked.map((resource) => ({ resource, reason: 'forbidden' as const, message: '' }));
    const scan = { cluster: 'folly', sweptAt, durationMs: 1, intervalSeconds: 1, kinds: 1, problem: null, notChecked };
    return levelOf(testFleet().fleet.view, subject, [scan]);
  };
  expect(afterRestart(null)).toBe('unknown');
  expect(afterRestart('2026-03-02T00:00:00Z', 'namespaces')).toBe('unknown');
  expect(afterRestart('2026-03-02T00:00:00Z', 'secrets', 'metrics.k8s.io/v1beta1')).toBe('ok');
});

test('a failure is not over because its kind is forbidden on one of its clusters', () => {
  const { fleet, put } = testFleet();
  const apps = (cluster: string, ready: [string, string]) => objectOf('Kustomization', 'apps', { cluster, ready });
  put(apps('folly', ['False', 'BuildFailed']), apps('offsite', ['False', 'BuildFailed']));
  const subject = subjectIn(fleet.view);
  const { kinds } = connected('offsite');
  fleet.setCluster(connected('offsite', { kinds: kinds.map((each) => ({ ...each, mode: 'forbidden' })) }));
  fleet.forget('offsite', 'Kustomization', null);
  put(apps('folly', ['True', 'Succeeded']));
  expect(levelOf(fleet.view, subject)).toBe('unknown');
  fleet.setCluster(connected('offsite'));
  put(apps('offsite', ['True', 'Succeeded']));
  expect(levelOf(fleet.view, subject)).toBe('ok');
});

describe("an incident's link", () => {
  const BROKEN: [string, string] = ['False', 'BuildFailed'];
  function shared() {
    const { fleet, put } = testFleet();
    put(objectOf('Kustomization', 'apps', { ready: BROKEN }));
    return { view: fleet.view, put, subject: subjectIn(fleet.view) };
  }

  test('does not call it over because its root was suspended', () => {
    const { view, put, subject } = shared();
    put(objectOf('Kustomization', 'apps', { ready: BROKEN, spec: { suspend: true } }));
    expect(verdictOf(view, subject)).toMatchObject({
      level: 'attention',
      sentence: expect.stringContaining('suspended'),
    });
  });

  test('says nothing of the rest of the cluster once it is over, and does not spread to another', () => {
    const { view, put, subject } = shared();
    put(objectOf('Kustomization', 'apps', { cluster: 'offsite', ready: BROKEN }));
    expect(verdictOf(view, subject)).toMatchObject({ sentence: 'apps is failing on folly.', clusters: ['folly'] });
    put(objectOf('Kustomization', 'apps'), objectOf('Kustomization', 'other', { ready: BROKEN }));
    expect(verdictOf(view, subject)).toMatchObject({
      level: 'ok',
      sentence: 'This incident is over. What it concerned is ready.',
    });
  });

  test('follows a change of cause, and neither reopens nor stays green for a later failure', () => {
    const { view, put, subject } = shared();
    const unrelated = objectOf('Kustomization', 'apps', {
      ready: ['False', 'ArtifactFailed', 'kustomization path not found: stat /tmp/k-1/apps: no such file or directory'],
    });
    put(unrelated);
    expect(verdictOf(view, subject)).toMatchObject({
      level: 'failing',
      sentence: expect.stringMatching(/^The cause has changed/),
    });
    put(objectOf('Kustomization', 'apps'));
    put(unrelated);
    expect(verdictOf(view, subject, [], ['folly/Kustomization/flux-system/apps'])).toMatchObject({
      level: 'unknown',
      hasEnded: true,
    });
  });
});
