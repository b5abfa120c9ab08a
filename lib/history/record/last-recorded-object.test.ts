import { expect, it } from 'vitest';
import type { Entry } from '../../analysis/view/entry';
import type { Lag } from '../../api/lag';
import { type Draft, objectOf, refTo, revisionOf, testFleet } from '../../fleet/test-fleet';
import { isIdleRun, toLastRecorded } from './last-recorded-object';

const PROGRESSING: Draft['ready'] = ['Unknown', 'Progressing'];

it.each<[string, Draft, boolean]>([
  ['a run that attempts nothing new', { ready: PROGRESSING }, true],
  ['a run on a new revision', { ready: PROGRESSING, status: { lastAttemptedRevision: revisionOf('b') } }, false],
  ['a wait for its turn', { ready: ['False', 'DependencyNotReady'] }, false],
])('of an object that is behind its source, tells whether %s is idle', (_, draft, idle) => {
  const { fleet, put } = testFleet();
  const entryOf = (look: Draft): Entry => {
    put(objectOf('Kustomization', 'config'), objectOf('Kustomization', 'apps', { ...look, dependsOn: ['config'] }));
    const entry = fleet.view.get(refTo('apps')) as Entry;
    return { ...entry, resource: { ...entry.resource, lag: { behind: true, stage: 'apply' } as Lag } };
  };
  const known = toLastRecorded(entryOf({}), 0, undefined);
  const running = entryOf(draft);
  expect([running.resource.status, isIdleRun(known, running)]).toEqual(['reconciling', idle]);
});
