import fc from 'fast-check';
import { expect, it } from 'vitest';
import { objectOf, refTo, revisionOf, testFleet } from './test-fleet';

const NAMES = ['a', 'b', 'c', 'd'];
const ks = (name: string, dependsOn: string[], source = 'infra') =>
  objectOf('Kustomization', name, { dependsOn, spec: { sourceRef: { kind: 'GitRepository', name: source } } });

it('blocks a cycle of Ready Kustomizations once their source moves on, though Flux has not run them', () => {
  const { fleet, put } = testFleet();
  const statuses = () => ['a', 'b', 'c'].map((name) => fleet.view.get(refTo(name))?.resource.status);
  put(ks('a', ['b']), ks('b', ['a']), ks('c', []));
  expect(statuses()).toEqual(['ready', 'ready', 'ready']);
  put(objectOf('GitRepository', 'infra', { status: { artifact: { revision: revisionOf('b') } } }));
  expect(statuses()).toEqual(['blocked', 'blocked', 'ready']);
  put(ks('b', []));
  expect(statuses()).toEqual(['ready', 'ready', 'ready']);
});

it('warns, after any edits, of exactly those whose dependencies on one source lead back to them', () => {
  const edit = fc.tuple(fc.constantFrom(...NAMES), fc.subarray(NAMES), fc.constantFrom('infra', 'infra', 'other'));
  const holds = fc.property(fc.array(edit, { maxLength: 10 }), (edits) => {
    const { fleet, put } = testFleet();
    for (const each of edits) put(ks(...each));
    const last = new Map(edits.map(([name, dependsOn, source]) => [name, { dependsOn, source }]));
    for (const [name, { dependsOn, source }] of last) {
      const reached = new Set(dependsOn);
      for (const next of reached)
        if (last.get(next)?.source === source) for (const each of last.get(next).dependsOn) reached.add(each);
      const codes = fleet.view.get(refTo(name))?.resource.warnings.map(({ code }) => code);
      expect(codes?.includes('dependency-cycle'), name).toBe(reached.has(name));
    }
    fleet.stop();
  });
  fc.assert(holds, { seed: 1, numRuns: 200 });
});
