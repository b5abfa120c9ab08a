import { fluxKind } from '../../../flux/kinds';
import { command } from '../../../formats/shell';
import { isUnserved, SHARD_LABEL } from '../serving-controllers';
import type { Check } from './check';

export const shardUnserved: Check = {
  code: 'shard-unserved',
  title: 'No controller serves its shard',
  explainsDelay: true,
  find({ object, context: { cluster, observed } }) {
    if (!isUnserved(object, cluster) || observed.isRunByUnknown(object)) return null;
    const controller = fluxKind(object.kind)?.controller;
    const label = object.shard
      ? `It is labelled \`${SHARD_LABEL}: ${object.shard}\``
      : `It has no label \`${SHARD_LABEL}\``;
    const namespace = cluster.controllers?.[0]?.namespace ?? 'flux-system';
    const flags = 'custom-columns=NAME:.metadata.name,FLAGS:.spec.template.spec.containers[0].args';
    return {
      summary: `${label}, and the \`--watch-label-selector\` of every ${controller} leaves that out, so nothing reconciles it.`,
      remedy: `Give it the label of a shard that runs, or add a ${controller} for its own. If that runs where Headway does not look, this warning ends with the next run.`,
      commands: [command('kubectl', cluster.name, '-n', namespace, 'get', 'deployments', '-o', flags)],
    };
  },
};
