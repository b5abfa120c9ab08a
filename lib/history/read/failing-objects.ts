import type { Flapping } from '../../api/history-timeline';
import type { Ref } from '../../api/ref';
import { toRef } from '../../flux/ref';
import { HOUR, iso } from '../../formats/time';
import { allRowsByPage, searchFor } from './search-rows';
import type { Range, Reader, Scope } from './select-subjects';

const FLAPS = 3;
const FLAP_WINDOW_MS = 3 * HOUR;

/** Given, in either order, the times at which an object fell from ready to failed. */
export const isFlapping = (failedAt: number[]): boolean =>
  failedAt.some((at, i) => Math.abs((failedAt[i + FLAPS - 1] ?? Number.POSITIVE_INFINITY) - at) <= FLAP_WINDOW_MS);

export interface Failing extends Ref {
  failures: number;
  flapping: boolean;
  lastAt: number;
}

/** The objects that began to fail in a range, those that did so most often first. */
export async function failingObjects(reader: Reader, scope: Scope, range: Range): Promise<Failing[]> {
  const objects = new Map<number, { ref: Ref; lastAt: number; failures: number; failedAt: number[] }>();
  for await (const rows of allRowsByPage(reader, await searchFor(reader, scope, range, ['failed']))) {
    for (const row of rows.filter(({ previous }) => previous !== 'failed')) {
      const object = objects.get(row.subjectId) ?? { ref: toRef(row), lastAt: row.at, failures: 0, failedAt: [] };
      object.failures++;
      if (row.previous === 'ready') object.failedAt.push(row.at);
      objects.set(row.subjectId, object);
    }
  }
  return [...objects.values()]
    .map(({ ref, lastAt, failures, failedAt }) => ({ ...ref, lastAt, failures, flapping: isFlapping(failedAt) }))
    .sort((a, b) => b.failures - a.failures || b.lastAt - a.lastAt);
}

export const flappingOf = (objects: Failing[]): Flapping[] =>
  objects.flatMap(({ flapping, lastAt, ...object }) => (flapping ? { ...object, lastAt: iso(lastAt) } : []));
