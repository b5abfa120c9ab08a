import { isFluxType } from './kinds';
import { isEvent, type Line } from './recording';

/**
 * For each Flux object, the conditions and the values of `status.observedGeneration` that it went through, in order and
 * without repeats. They are listed apart because a controller writes them in two requests, and the stand-in in one.
 */
export function statesOf(lines: Line[]) {
  const states: Record<string, { conditions: string[]; observed: number[] }> = {};
  for (const { cluster, deleted, object } of lines.filter(isEvent).filter(({ object }) => isFluxType(object))) {
    const { kind, metadata, status = {} } = object;
    const conditions = (status.conditions ?? [])
      .map(({ type, status, reason, observedGeneration }) => `${type}=${status}/${reason}@${observedGeneration}`)
      .sort();
    const id = `${cluster}/${kind}/${metadata.name}`;
    const known = states[id] ?? { conditions: [], observed: [] };
    states[id] = {
      conditions: [...new Set([...known.conditions, deleted ? 'deleted' : conditions.join(' ')])],
      observed: [...new Set([...known.observed, status.observedGeneration])],
    };
  }
  return states;
}
