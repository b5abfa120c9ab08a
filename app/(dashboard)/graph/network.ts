import type { Graph, GraphEdge, GraphNode } from '@/lib/api/graph';

/** A graph that can be walked both ways. */
export interface Network extends Pick<Graph, 'nodes' | 'edges' | 'cycles'> {
  byId: Map<string, GraphNode>;
  /** The index of the cycle that a node is in. */
  cycleOf: Map<string, number>;
  into(id: string): GraphEdge[];
  outOf(id: string): GraphEdge[];
}

export function groupBy<T, K>(items: readonly T[], keyOf: (item: T) => K): (key: K) => T[] {
  const groups = new Map<K, T[]>();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return (key) => groups.get(key) ?? [];
}

export const networkOf = ({ nodes, edges, cycles }: Pick<Graph, 'nodes' | 'edges' | 'cycles'>): Network => ({
  nodes,
  edges,
  cycles,
  byId: new Map(nodes.map((node) => [node.id, node])),
  cycleOf: new Map(cycles.flatMap((members, index) => members.map((id) => [id, index]))),
  into: groupBy(edges, ({ to }) => to),
  outOf: groupBy(edges, ({ from }) => from),
});

/** The starts and all that can be reached from them, nearest first. */
export function reach(starts: Iterable<string>, next: (id: string) => string[]): Set<string> {
  const found = new Set(starts);
  for (const id of found) for (const each of next(id)) found.add(each);
  return found;
}

/** What an object cannot do without: its sources and dependencies. */
export const needsOf = (network: Network, id: string): string[] =>
  network.into(id).flatMap(({ from, type }) => (type === 'manages' ? [] : from));

/** The edges that lead on. A bootstrap Kustomization manages its own source, and all else would be found through that. */
export function onward(network: Network): Pick<Network, 'into' | 'outOf'> {
  const order = new Map(network.nodes.map(({ id }, index) => [id, index]));
  const leads = ({ from, to, type }: GraphEdge): boolean =>
    type !== 'manages' || (order.get(from) ?? 0) < (order.get(to) ?? 0);
  return { into: (id) => network.into(id).filter(leads), outOf: (id) => network.outOf(id).filter(leads) };
}

export interface Lineage {
  upstream: Set<string>;
  /** Its blast radius. */
  downstream: Set<string>;
}

/** Both sets hold the object itself. */
export function lineageOf(network: Network, id: string): Lineage {
  const { into, outOf } = onward(network);
  return {
    upstream: reach([id], (each) => into(each).map(({ from }) => from)),
    downstream: reach([id], (each) => outOf(each).map(({ to }) => to)),
  };
}

/** The objects that must never be folded away as healthy. */
export const troubledIn = ({ nodes, cycleOf }: Network): Set<string> =>
  new Set(
    nodes
      .filter(({ id, status, warned }) => warned || cycleOf.has(id) || (status !== 'ready' && status !== 'reconciling'))
      .map(({ id }) => id),
  );
