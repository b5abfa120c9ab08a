import type { Ref } from '../../../api/ref';
import { describeRef } from '../../../flux/ref';
import { naming, sentence } from '../../permissions/mentions';
import type { Failure } from '../failure-messages';
import { capture } from '../parse-message';
import { kubectl, resourceWord } from '../remedy-commands';
import type { Rule } from '../rule';
import { sameNameElsewhere } from '../same-name-elsewhere';

function missingDependency({ object, obstacle, message }: Failure): Ref | null {
  if (obstacle)
    return obstacle.via !== 'source' && ['missing', 'terminating'].includes(obstacle.type) ? obstacle.ref : null;
  const id =
    /not found/.test(message) &&
    capture(message, /dependency '([^']{1,320})' not found/, /unable to get '([^']{1,320})' dependency/);
  if (!id) return null;
  const [name = id, namespace = object.namespace] = id.split('/').reverse();
  return { cluster: object.cluster, kind: object.kind, namespace, name };
}

export const rule: Rule = {
  cause: 'dependency-missing',
  title: 'A dependency does not exist',
  layer: 'waiting',
  match(failure) {
    const ref = missingDependency(failure);
    if (!ref) return null;
    const leaving = failure.obstacle?.type === 'terminating';
    const sameName = leaving ? undefined : sameNameElsewhere(ref, failure.clusterContext);
    // Without an obstacle, the name comes from the object's own message.
    const refs = failure.obstacle ? [ref] : [];
    const restore = naming(
      refs,
      `Restore ${ref.name} in git, or remove it from the \`dependsOn\` of each object that waits for it.`,
    );
    return {
      title: leaving ? 'A dependency is being deleted' : rule.title,
      summary: naming(
        refs,
        `${describeRef(ref)} ${leaving ? 'is being deleted' : 'does not exist'}, so nothing that depends on it is applied.`,
      ),
      remedy: sameName
        ? naming(
            [sameName],
            sentence`There is a ${ref.kind} of that name in namespace ${sameName.namespace}; if it is the one meant, set \`namespace: ${sameName.namespace}\` in \`dependsOn\`. Otherwise: ${restore}`,
            restore,
          )
        : restore,
      commands: [kubectl(failure, 'get', resourceWord(ref.kind), '--all-namespaces')],
    };
  },
};
