import type { Graph, GraphEdge, GraphNode } from '@/lib/api/graph';
import { groupBy, reachable } from '@/lib/formats/collections';

/** A graph that can be walked both ways. */
export interface GraphIndex extends Pick<Graph, 'nodes' | 'edges' | 'cycles'> {
  byId: Map<string, GraphNode>;
  /** The index of the cycle that a node is in. */
  cycleOf: Map<string, number>;
  into(id: string): GraphEdge[];
  outOf(id: string): GraphEdge[];
}

export function lookupBy<T, K>(items: readonly T[], keyOf: (item: T) => K): (key: K) => T[] {
  const groups = groupBy(items, (item) => [keyOf(item)]);
  return (key) => groups.get(key) ?? [];
}

export const indexGraph = ({ nodes, edges, cycles }: Pick<Graph, 'nodes' | 'edges' | 'cycles'>): GraphIndex => ({
  nodes,
  edges,
  cycles,
  byId: new Map(nodes.map((node) => [node.id, node])),
  cycleOf: new Map(cycles.flatMap((members, index) => members.map((id) => [id, index]))),
  into: lookupBy(edges, ({ to }) => to),
  outOf: lookupBy(edges, ({ from }) => from),
});

/** What an object cannot do without: its sources and dependencies. */
export const prerequisitesOf = (graphIndex: GraphIndex, id: string): string[] =>
  graphIndex.into(id).flatMap(({ from, type }) => (type === 'manages' ? [] : from));

/** The edges that point forward. A bootstrap Kustomization manages its own source, and all else would be found through that. */
export function forwardEdges(graphIndex: GraphIndex): Pick<GraphIndex, 'into' | 'outOf'> {
  const order = new Map(graphIndex.nodes.map(({ id }, index) => [id, index]));
  const leads = ({ from, to, type }: GraphEdge): boolean =>
    type !== 'manages' || (order.get(from) ?? 0) < (order.get(to) ?? 0);
  return { into: (id) => graphIndex.into(id).filter(leads), outOf: (id) => graphIndex.outOf(id).filter(leads) };
}

export interface Lineage {
  upstream: Set<string>;
  /** All that a failure of the object can affect. */
  downstream: Set<string>;
}

/** Both sets hold the object itself. */
export function lineageOf(graphIndex: GraphIndex, id: string): Lineage {
  const { into, outOf } = forwardEdges(graphIndex);
  return {
    upstream: reachable([id], (each) => into(each).map(({ from }) => from)),
    downstream: reachable([id], (each) => outOf(each).map(({ to }) => to)),
  };
}

/** The objects that must never be folded away as healthy. */
export const unhealthyIn = ({ nodes, cycleOf }: GraphIndex): Set<string> =>
  new Set(
    nodes
      .filter(({ id, status, warned }) => warned || cycleOf.has(id) || (status !== 'ready' && status !== 'reconciling'))
      .map(({ id }) => id),
  );
