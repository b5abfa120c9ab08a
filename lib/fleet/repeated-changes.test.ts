import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import type { Rival } from '../analysis/status/lookups';
import { runEventOf } from '../flux/run-event';
import { HOUR, iso, MINUTE } from '../formats/time';
import { type Draft, objectOf, refTo, testFleet } from './test-fleet';

const NOW = Date.parse('2026-03-01T12:00:00Z');
const WEB = 'Deployment/shop/web';
const FINISHED = 'Reconciliation finished in 1s, next run in 10m0s';

beforeEach(() => void vi.useFakeTimers({ now: NOW }));
afterEach(() => void vi.useRealTimers());

function rig(kind: 'Kustomization' | 'HelmRelease', rival: Rival | null = null) {
  const { fleet, put } = testFleet({ lookups: { rival: () => rival, unsetVariables: () => [] } });
  const group = kind === 'Kustomization' ? 'kustomize' : 'helm';
  const involvedObject = { ...refTo('apps', kind), apiVersion: `${group}.toolkit.fluxcd.io/v1`, uid: 'folly-apps' };
  const warnings = () => fleet.view.get(refTo('apps', kind))?.resource.warnings ?? [];
  return {
    fleet,
    warnings,
    codes: () => warnings().map(({ code }) => code),
    put: (draft: Draft = {}, name = 'apps') => put(objectOf(kind, name, draft)),
    event(message: string, more = {}, listed = false) {
      const raw = { involvedObject, type: 'Normal', message, lastTimestamp: iso(Date.now()), ...more };
      fleet.noteEvent(runEventOf('folly', raw), listed);
      fleet.flush();
    },
  };
}

const built = (digest: string, firstReconciled = iso(NOW)) => ({ status: { history: [{ digest, firstReconciled }] } });

describe('a Kustomization', () => {
  test('that undoes a change in three runs in a row is warned of, until a run changes nothing', () => {
    const t = rig('Kustomization', { autoscaler: refTo('web', 'HorizontalPodAutoscaler') });
    t.put(built('a'));
    const seen = [true, true, true, true, false].map((changes) => {
      if (changes) t.event(`${WEB} configured`);
      t.event(FINISHED);
      return t.warnings()[0];
    });
    expect(seen.map((each) => each?.code)).toEqual([
      undefined,
      undefined,
      'corrected-every-run',
      'corrected-every-run',
      undefined,
    ]);
    expect(seen[2]).toMatchObject({
      summary: expect.stringMatching(/Deployment shop\/web back.*HorizontalPodAutoscaler flux-system\/web/),
      remedy: expect.stringContaining('Remove `replicas`'),
    });
  });

  test.each([true, false])('is quiet through commits that each change one object (Event first: %s)', (eventFirst) => {
    const t = rig('Kustomization');
    t.put(built('0'));
    for (const digest of 'abcdefgh') {
      const steps = [() => t.event(`${WEB} configured`), () => t.put(built(digest))];
      for (const step of eventFirst ? steps : steps.toReversed()) {
        step();
        expect(t.codes()).toEqual([]);
      }
      t.event(FINISHED);
    }
  });

  test('is quiet where corrections are not in a row', () => {
    const t = rig('Kustomization');
    t.put();
    for (let round = 0; round < 5; round++) {
      for (const message of [`${WEB} configured`, FINISHED, FINISHED]) t.event(message);
    }
    expect(t.codes()).toEqual([]);
  });

  test('that creates a Job again and again is warned of, though the ends of its runs are dropped', () => {
    const t = rig('Kustomization');
    t.put();
    for (let run = 0; run < 3; run++) t.event('(combined from similar events): Job/shop/migrate created');
    expect(t.warnings()).toMatchObject([
      { code: 'recreated-every-run', remedy: expect.stringContaining('ttlSecondsAfterFinished') },
    ]);
  });

  test.each([
    ['at each interval since an old build', 6, HOUR, 5 * HOUR, ['corrected-every-run']],
    ['by commits, the last of them just now', 6, HOUR, 0, []],
    ['now and then', 4, 50 * HOUR, 99 * HOUR, []],
  ])('whose listed Event counts changes made %s', (_, count, span, buildAge, codes) => {
    const t = rig('Kustomization');
    t.event(`${WEB} configured`, { count, firstTimestamp: iso(NOW - span) }, true);
    t.put(built('a', iso(NOW - buildAge)));
    expect(t.codes()).toEqual(codes);
  });
});

describe('a release', () => {
  const DRIFT = `Cluster state of release shop/web.v1 has drifted from the desired state:\n${WEB} changed (0 additions, 1 changes, 0 removals)`;
  const DETECTED = { type: 'Warning', reason: 'DriftDetected' };
  const release = (mode: string, version = 1, status = {}, conditions: Draft['conditions'] = []): Draft => ({
    spec: { driftDetection: { mode }, releaseName: 'web' },
    status: { history: [{ version, status: 'deployed', chartVersion: '1.0.0' }], ...status },
    conditions,
  });
  const step = (message: string) => [{ type: 'Reconciling', status: 'True', message }];
  const running = (action: string) => step(`Running '${action}' action with timeout of 5m0s`);
  const drifted = (status: string) => [{ type: 'Drifted', status, message: DRIFT }];

  test('has drifted for as long as Flux says so, and not in the moment before a correction', () => {
    const t = rig('HelmRelease', { manager: 'kubectl-edit', scales: false });
    t.put(release('warn', 1, {}, drifted('True')));
    expect(t.warnings()).toMatchObject([
      { code: 'drifted', summary: expect.stringMatching(/shop\/web.*kubectl-edit/) },
    ]);
    t.put(release('warn', 1, {}, drifted('False')));
    expect(t.codes()).toEqual([]);
    t.put(release('enabled', 1, {}, [...drifted('True'), ...running('correct cluster drift')]));
    expect(t.codes()).toEqual([]);
    t.put(release('enabled', 1, {}, drifted('True')));
    expect(t.warnings()[0]?.summary).toContain('could not correct');
  });

  test('has drifted by its Event before Flux 2.9, until runs pass without one', () => {
    const t = rig('HelmRelease');
    t.put(release('warn'));
    t.event(DRIFT, DETECTED);
    expect(t.codes()).toEqual(['drifted']);
    vi.setSystemTime(NOW + 30 * MINUTE);
    t.put(release('warn', 1, {}, step('Fulfilling prerequisites')));
    expect(t.codes()).toEqual([]);
  });

  test('whose drift is corrected in three runs in a row is warned of, until a run finds none', () => {
    const t = rig('HelmRelease');
    t.put(release('enabled'));
    const seen = [true, true, true, false].map((drifts) => {
      t.put(release('enabled', 1, {}, step('Fulfilling prerequisites')));
      if (drifts) t.event(DRIFT, DETECTED);
      if (drifts) t.put(release('enabled', 1, {}, running('correct cluster drift')));
      t.put(release('enabled'));
      return t.codes();
    });
    expect(seen).toEqual([[], [], ['corrected-every-run'], []]);
  });

  test.each([
    ['nothing', () => ({}), ['upgraded-every-run']],
    ['its values', (n: number) => ({ lastAttemptedConfigDigest: `sha256:${n}` }), []],
    ['its chart', (n: number) => ({ lastAttemptedRevision: `1.0.${n}` }), []],
    ['a request to force it', (n: number) => ({ lastHandledForceAt: `${n}` }), []],
  ])('that is upgraded in run after run, where what changes is %s', (_, status, codes) => {
    const t = rig('HelmRelease');
    t.put(release('disabled'), 'twin');
    t.put(release('disabled'));
    for (let version = 2; version < 6; version++) {
      t.put(release('disabled', version - 1, status(version), running('upgrade')));
      t.put(release('disabled', version, status(version)));
    }
    expect(t.codes()).toEqual(codes);
    for (const { summary } of t.warnings()) expect(summary).toContain('flux-system/twin manages the same');
    t.put(release('disabled', 5, status(5), step('Fulfilling prerequisites')));
    t.put(release('disabled', 5, status(5)));
    expect(t.codes()).toEqual([]);
  });
});
