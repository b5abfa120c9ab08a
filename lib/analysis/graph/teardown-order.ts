import type { FluxObject } from '../../flux/object';
import { upstreamOf } from '../view/backlinks';
import { isWithin, type Member, type Ownership } from './ownership';
import { components } from './topological-order';

/** Why one thing goes before another. Where reasons contradict each other, the highest gives way. */
const NEEDS = 0;
const IS_MANAGED = 1;
/** What `dependsOn` waits for is seldom the dependency itself, but the operator that it installs. */
const MAY_USE = 2;
/** Siblings that all depend on their parent say nothing about each other. */
const MAY_USE_SIBLING = 3;

interface Step {
  /** Null for a step that takes no wave and only passes the order on. */
  removes: FluxObject | null;
  before: { step: Step; reason: number }[];
}

/** Each member has a gate that stands before it and all below it, which keeps the number of edges linear. */
function stepsOf({ members, find }: Ownership, isRemoved: (object: FluxObject) => boolean): Step[] {
  const pairs = new Map<Member | undefined, { own: Step; gate: Step }>();
  for (const member of members) {
    const own = { removes: isRemoved(member.object) ? member.object : null, before: [] };
    pairs.set(member, { own, gate: { removes: null, before: [] } });
  }
  const link = (from: Step | undefined, step: Step | undefined, reason: number): void => {
    if (step) from?.before.push({ step, reason });
  };
  for (const member of members) {
    const [pair, parent] = [pairs.get(member), pairs.get(member.parent)];
    for (const needed of find(upstreamOf(member.object))) link(pair?.own, pairs.get(needed)?.own, NEEDS);
    link(pair?.own, parent?.own, IS_MANAGED);
    link(pair?.gate, pair?.own, MAY_USE);
    link(parent?.gate, pair?.gate, MAY_USE);
    for (const dependency of find(member.object.dependsOn)) {
      link(pair?.own, pairs.get(dependency)?.gate, isWithin(member, dependency) ? MAY_USE_SIBLING : MAY_USE);
    }
  }
  return [...pairs.values()].flatMap(({ own, gate }) => [own, gate]);
}

/**
 * Waves in which to remove these objects, in linear time: each before what it reads, depends on or is managed by, and
 * before all that its dependencies manage. The order also passes through objects that stay.
 */
export function teardownWaves(ownership: Ownership, isRemoved: (object: FluxObject) => boolean): FluxObject[][] {
  const waves: FluxObject[][] = [];

  /** These two return the first wave after the steps. */
  function together(steps: Step[], wave: number): number {
    const objects = steps.flatMap(({ removes }) => removes ?? []);
    if (objects.length === 0) return wave;
    waves[wave] ??= [];
    for (const object of objects) waves[wave].push(object);
    return wave + 1;
  }

  function inOrder(steps: Step[], weakest: number, first: number): number {
    const included = new Set(steps);
    const next = ({ before }: Step): Step[] =>
      before.flatMap(({ step, reason }) => (reason <= weakest && included.has(step) ? step : []));
    const earliest = new Map<Step, number>();
    let last = first;
    for (const component of components(steps, next).reverse()) {
      const start = component.reduce((wave, step) => Math.max(wave, earliest.get(step) ?? 0), first);
      const end =
        component.length > 1 && weakest > NEEDS ? inOrder(component, weakest - 1, start) : together(component, start);
      for (const step of component.flatMap(next)) earliest.set(step, Math.max(earliest.get(step) ?? 0, end));
      last = Math.max(last, end);
    }
    return last;
  }

  inOrder(stepsOf(ownership, isRemoved), MAY_USE_SIBLING, 0);
  return waves;
}
