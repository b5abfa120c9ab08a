import { expect, test } from 'vitest';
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

const subjectIn = (view: FleetView) => linkTargetOf(view, { incident: incidentsOf(view)[0]?.id });

function levelOf(view: FleetView, subject: LinkTarget, scans: Coverage[] = []) {
  const linkView = linkViewOf(view, subject, ALL_PERMISSIONS, scans);
  return linkView.verdict(overviewOf(filterForViewer(view, linkView.permissions), 0)).level;
}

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
