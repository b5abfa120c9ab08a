import { isDeepStrictEqual } from 'node:util';
import type { Ref } from '../../api/ref';
import { type FluxObject, hasReadyExpr } from '../../flux/object';
import type { OwnState } from '../../flux/own-state';
import { refKey, sameRef } from '../../flux/ref';
import { components, isCycle } from '../graph/topological-order';

const linksOf = (object: FluxObject | undefined): unknown =>
  object?.kustomization && object.dependsOn.length > 0 ? [object.sourceRef, object.dependsOn, object.readyExprs] : null;

/**
 * One cluster's Kustomizations that read one source and depend on each other. kustomize-controller cannot sort them, so
 * a new revision wakes no Kustomization of that source, and they stay Ready until their interval.
 */
export class DependencyCycles {
  private members = new Set<string>();
  /** The members of a cycle without a `readyExpr`, which no run can break. */
  private deadlocked = new Set<string>();
  private outdated = false;

  constructor(private readonly objects: ReadonlyMap<string, FluxObject>) {}

  has(ref: Ref): boolean {
    return this.members.size > 0 && this.members.has(refKey(ref));
  }

  noteChange(before: FluxObject | undefined, after: FluxObject | undefined): void {
    this.outdated ||= !isDeepStrictEqual(linksOf(before), linksOf(after));
  }

  /** Gives the keys that joined or left a cycle. */
  update(): string[] {
    if (!this.outdated) return [];
    this.outdated = false;
    const { members, deadlocked } = this;
    this.members = this.inCycles(this.objects.keys(), () => true);
    this.deadlocked = this.inCycles(this.members, (object, ref) => !hasReadyExpr(object, ref));
    return [...members, ...this.members].filter(
      (key) => members.has(key) !== this.members.has(key) || deadlocked.has(key) !== this.deadlocked.has(key),
    );
  }

  private inCycles(keys: Iterable<string>, counts: (object: FluxObject, dependency: Ref) => boolean): Set<string> {
    const dependenciesOf = (key: string): string[] => {
      const object = this.objects.get(key);
      const sourceRef = object?.kustomization && object.sourceRef;
      if (!sourceRef) return [];
      return object.dependsOn
        .filter((ref) => counts(object, ref))
        .map(refKey)
        .filter((other) => {
          const source = this.objects.get(other)?.sourceRef;
          return source && sameRef(source, sourceRef);
        });
    };
    return new Set(
      components(keys, dependenciesOf)
        .filter((each) => isCycle(each, dependenciesOf))
        .flat(),
    );
  }

  /** A member that is Ready at an old revision waits already, although Flux has not run it to find that out. */
  stateOf(object: FluxObject, own: OwnState): OwnState {
    const source =
      own.phase === 'ready' && this.deadlocked.size > 0 && this.deadlocked.has(refKey(object)) && object.sourceRef;
    const revision = source && this.objects.get(refKey(source))?.revision;
    if (!revision || revision === object.revision) return own;
    const message = 'Flux has not run it at the newest revision, since it cannot order a cycle of dependencies.';
    return { phase: 'awaits-dependency', reason: 'DependencyCycle', message };
  }
}
