/**
 * The strongly connected components of a graph, each after all that it points to, in O(nodes + edges).
 * The members of a simple cycle come in the order of its edges. It keeps its own stack, so depth is no limit.
 */
export function components<T>(nodes: Iterable<T>, targetsOf: (node: T) => readonly T[]): T[][] {
  const index = new Map<T, number>();
  const placed = new Set<T>();
  const open: T[] = [];
  const found: T[][] = [];
  const path: { node: T; targets: readonly T[]; next: number; own: number; low: number; depth: number }[] = [];
  const enter = (node: T): void => {
    const own = index.size;
    index.set(node, own);
    path.push({ node, targets: targetsOf(node), next: 0, own, low: own, depth: open.length });
    open.push(node);
  };

  for (const start of nodes) {
    if (!index.has(start)) enter(start);
    for (let step = path.at(-1); step; step = path.at(-1)) {
      if (step.next < step.targets.length) {
        const target = step.targets[step.next++] as T;
        const seen = index.get(target);
        if (seen === undefined) enter(target);
        else if (!placed.has(target)) step.low = Math.min(step.low, seen);
        continue;
      }
      path.pop();
      const parent = path.at(-1);
      if (parent) parent.low = Math.min(parent.low, step.low);
      if (step.low !== step.own) continue;
      const members = open.splice(step.depth);
      for (const member of members) placed.add(member);
      found.push(members);
    }
  }
  return found;
}

export const isCycle = <T>(component: T[], targetsOf: (node: T) => readonly T[]): boolean =>
  component.length > 1 || component.some((node) => targetsOf(node).includes(node));

/** Waves in which each node comes before all that it points to: with dependsOn, the order of removal. */
export function waves<T>(nodes: Iterable<T>, targetsOf: (node: T) => readonly T[]): T[][] {
  const members = new Set(nodes);
  const within = (node: T): T[] => targetsOf(node).filter((target) => members.has(target));
  const earliest = new Map<T, number>();
  const result: T[][] = [];
  for (const component of components(members, within).reverse()) {
    const wave = component.reduce((latest, node) => Math.max(latest, earliest.get(node) ?? 0), 0);
    result[wave] ??= [];
    for (const node of component) {
      result[wave].push(node);
      for (const target of within(node)) earliest.set(target, Math.max(earliest.get(target) ?? 0, wave + 1));
    }
  }
  return result;
}
