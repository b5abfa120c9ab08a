import { isDeepStrictEqual } from 'node:util';
import { groupOf } from '../cluster';
import type { Context } from './context';
import { conditionOf, type FluxObject, sourceOf } from './flux-api';

/** Why the first unmet `dependsOn` entry is unmet, in the controller's words; null if all are met. */
export function unmetDependency(context: Context, object: FluxObject, revision?: string): string | null {
  const { kind } = object;
  for (const { name, namespace = object.metadata.namespace } of object.spec.dependsOn ?? []) {
    const dependency = context.cached({ kind, namespace, name });
    const label = `'${namespace}/${name}'`;
    if (!dependency) {
      const cause = `${kind.toLowerCase()}s.${groupOf(object.apiVersion)} "${name}" not found`;
      return kind === 'HelmRelease'
        ? `unable to get ${label} dependency: ${cause}`
        : `dependency ${label} not found: ${cause}`;
    }
    const observed = dependency.status?.observedGeneration === dependency.metadata.generation;
    if (!observed || conditionOf(dependency, 'Ready')?.status !== 'True') return `dependency ${label} is not ready`;
    const sameSource = kind === 'Kustomization' && isDeepStrictEqual(sourceOf(dependency), sourceOf(object));
    if (sameSource && dependency.status?.lastAppliedRevision !== revision) {
      return `dependency ${label} revision is not up to date`;
    }
  }
  return null;
}

/** Whether some of these objects, all of one kind, depend on each other. */
export function hasCycle(objects: FluxObject[]): boolean {
  const waiters = new Map(
    objects.map(({ metadata }) => [`${metadata.namespace}/${metadata.name}`, [] as FluxObject[]]),
  );
  const unmet = new Map<FluxObject, number>();
  for (const object of objects) {
    const lists = (object.spec.dependsOn ?? [])
      .map(({ name, namespace = object.metadata.namespace }) => waiters.get(`${namespace}/${name}`))
      .filter((list) => list !== undefined);
    for (const list of lists) list.push(object);
    unmet.set(object, lists.length);
  }
  const sorted = objects.filter((object) => unmet.get(object) === 0);
  for (const { metadata } of sorted) {
    for (const waiter of waiters.get(`${metadata.namespace}/${metadata.name}`) ?? []) {
      unmet.set(waiter, (unmet.get(waiter) ?? 0) - 1);
      if (unmet.get(waiter) === 0) sorted.push(waiter);
    }
  }
  return sorted.length < objects.length;
}
