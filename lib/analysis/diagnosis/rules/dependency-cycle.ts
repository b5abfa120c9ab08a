import { describeRef } from '../../../flux/ref';
import { naming } from '../../permissions/mentions';
import { kubectl, resourceWord } from '../remedy-commands';
import type { Rule } from '../rule';

const SHOWN = 8;

export const rule: Rule = {
  cause: 'dependency-cycle',
  title: 'Dependencies form a cycle',
  layer: 'waiting',
  match(failure) {
    const { obstacle } = failure;
    if (obstacle?.type !== 'cycle') return null;
    const members = obstacle.cycle?.length ? obstacle.cycle : [obstacle.ref];
    const names = members.slice(0, SHOWN).map(({ namespace, name }) => `${namespace}/${name}`);
    const more = members.length > SHOWN ? ` and ${members.length - SHOWN} more` : '';
    const columns = 'NAMESPACE:.metadata.namespace,NAME:.metadata.name,DEPENDS-ON:.spec.dependsOn[*].name';
    return {
      summary: naming(
        members.slice(0, SHOWN),
        members.length === 1
          ? `${describeRef(obstacle.ref)} depends on itself, so it waits forever.`
          : `${obstacle.ref.kind}s ${names.join(', ')}${more} wait for each other, so none can ever start.`,
      ),
      remedy:
        'Remove one of the `dependsOn` entries that close the cycle, in git. Flux does not break a cycle by itself, and while one of Kustomizations stands, others of their source get a commit only at their interval.',
      commands: [
        kubectl(failure, 'get', resourceWord(obstacle.ref.kind), '--all-namespaces', '-o', `custom-columns=${columns}`),
      ],
    };
  },
};
