import type { JsonObject } from '../../formats/json';
import { groupOf, type KubeObject } from '../cluster';
import type { Resource } from './resources';

const tally = (names: string[]): [string, number][] =>
  [...new Set(names)].sort().map((name) => [name, names.filter((each) => each === name).length]);

/** What the namespace controller reports about a Terminating namespace that still holds these objects. */
export function terminatingStatus(remaining: [Resource, KubeObject][], time: string): JsonObject {
  const kinds = tally(remaining.map(([{ plural, apiVersion }]) => `${plural}.${groupOf(apiVersion)}`));
  const finalizers = tally(remaining.flatMap(([, { metadata }]) => metadata.finalizers ?? []));
  const content = kinds.map(([name, count]) => `${name} has ${count} resource instances`).join(', ');
  const held = finalizers.map(([name, count]) => `${name} in ${count} resource instances`).join(', ');
  const conditions = [
    ['NamespaceDeletionDiscoveryFailure', 'False', 'ResourcesDiscovered', 'All resources successfully discovered'],
    [
      'NamespaceDeletionGroupVersionParsingFailure',
      'False',
      'ParsedGroupVersions',
      'All legacy kube types successfully parsed',
    ],
    [
      'NamespaceDeletionContentFailure',
      'False',
      'ContentDeleted',
      'All content successfully deleted, may be waiting on finalization',
    ],
    ['NamespaceContentRemaining', 'True', 'SomeResourcesRemain', `Some resources are remaining: ${content}`],
    [
      'NamespaceFinalizersRemaining',
      'True',
      'SomeFinalizersRemain',
      `Some content in the namespace has finalizers remaining: ${held}`,
    ],
  ];
  return {
    phase: 'Terminating',
    conditions: conditions.map(([type, status, reason, message]) => ({
      type,
      status,
      reason,
      message,
      lastTransitionTime: time,
    })),
  };
}
