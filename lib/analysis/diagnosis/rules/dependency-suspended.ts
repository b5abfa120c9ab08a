import { naming, sentence } from '../../permissions/mentions';
import { flux } from '../remedy-commands';
import type { Rule } from '../rule';

export const rule: Rule = {
  cause: 'dependency-suspended',
  title: 'A dependency is suspended',
  layer: 'waiting',
  match(failure) {
    const { obstacle, clusterContext } = failure;
    if (obstacle?.type !== 'suspended') return null;
    const by = clusterContext.get(obstacle.ref)?.suspension?.by;
    return {
      summary: sentence`${obstacle.ref} is suspended${by ? ` (by ${by})` : ''}, so what waits for it cannot go on.`,
      remedy: naming(
        [obstacle.ref],
        `Resume ${obstacle.ref.name} if the reason for its suspension has passed. If it must stay suspended, remove it from what depends on it.`,
      ),
      commands: flux('resume', obstacle.ref),
    };
  },
};
