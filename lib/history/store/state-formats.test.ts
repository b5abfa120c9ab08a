import { expect, it } from 'vitest';
import type { Entry } from '../../analysis/view/entry';
import { describeFailure } from '../../db/describe-failure';
import { objectOf, refTo, testFleet } from '../../fleet/test-fleet';
import { decodeState, encodeState, STATE_VERSION } from './state-formats';

const { fleet, put } = testFleet();
put(objectOf('Kustomization', 'apps', { ready: ['False', 'BuildFailed', 'no'] }));
const entry = fleet.view.get(refTo('apps')) as Entry;
const stored = (fields: object) =>
  JSON.parse(JSON.stringify(encodeState('change', { ...entry, object: { ...entry.object, ...fields } })));

it('keeps all of an entry but its inventory, and no field that is not declared', () => {
  const json = stored({ inventory: ['a'], values: 'secret', intervalSeconds: Number.POSITIVE_INFINITY });
  expect(JSON.stringify(json)).not.toMatch(/inventory|secret/);
  const object = { ...entry.object, inventory: null, intervalSeconds: null };
  expect(decodeState('change', STATE_VERSION, json).state).toEqual({ ...entry, object });
});

it('refuses another version, and names a missing field without taking it for an outage', () => {
  const json = stored({});
  expect(() => decodeState('change', STATE_VERSION + 1, json)).toThrow(/in format 2, and this release reads format 1/);
  delete json.object.timeoutSeconds;
  const named = (error: unknown) => describeFailure(error).includes('at object.timeoutSeconds');
  return expect(async () => decodeState('change', STATE_VERSION, json)).rejects.toSatisfy(named);
});
