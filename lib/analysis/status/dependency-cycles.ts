import { isDeepStrictEqual } from 'node:util';
import type { Ref } from '../../api/ref';
import type { FluxObject } from '../../flux/object';
import type { OwnState } from '../../flux/own-state';
import { refKey, sameRef } from '../../flux/ref';
import { components, isCycle } from '../graph/topological-order';

const linksOf = (object: FluxObject | undefined): unknown =>
  object?.kustomization && object.dependsOn.length > 0 ? [object.sourceRef, object.dependsOn] : null;

/**
 * One cluster's Kustomizations that read one source and depend on each other. kustomize-controller cannot sort them, so
 * a new revision wakes no Kustomization of that source, and they stay Ready until their interval.
 */
export class DependencyCycles {
  private members = new Set<string>();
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
    const dependenciesOf = (key: string): string[] => {
      const { kustomization, sourceRef, dependsOn = [] } = this.objects.get(key) ?? {};
      if (!kustomization || !sourceRef) return [];
      return dependsOn.map(refKey).filter((other) => {
        const source = this.objects.get(other)?.sourceRef;
        return source && sameRef(source, sourceRef);
      });
    };
    const before = this.members;
    const cycles = components(this.objects.keys(), dependenciesOf).filter((each) => isCycle(each, dependenciesOf));
    this.members = new Set(cycles.flat());
    return [...before, ...this.members].filter((key) => before.has(key) !== this.members.has(key));
  }

  /** A member that is Ready at an old revision waits already, although Flux has not run it to find that out. */
  stateOf(object: FluxObject, own: OwnState): OwnState {
    const source = own.phase === 'ready' && this.has(object) && object.sourceRef;
    const revision = source && this.objects.get(refKey(source))?.revision;
    if (!revision || revision === object.revision) return own;
    const message = 'Flux has not run it at the newest revision, since it cannot order a cycle of dependencies.';
    return { phase: 'awaits-dependency', reason: 'DependencyCycle', message };
  }
}
