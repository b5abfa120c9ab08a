import type { Graph, GraphEdge, GraphNode } from '../../api/graph';
import type { Ref } from '../../api/ref';
import type { FluxObject } from '../../flux/object';
import { refKey, sameRef, toRef } from '../../flux/ref';
import type { Entry } from '../view/entry';
import type { FleetView } from '../view/fleet-view';
import { perCluster } from '../view/per-cluster-cache';
import { ownershipOf } from './ownership';
import { teardownWaves } from './teardown-order';
import { components, isCycle } from './topological-order';

/** helm-controller makes a release's HelmChart itself, so while that is absent or outdated, the release reads its source. */
function sourcesOf(view: FleetView, { sourceRef, release }: FluxObject): Ref[] {
  if (!sourceRef || !release?.chartSource) return sourceRef ? [sourceRef] : [];
  const chart = view.get(sourceRef)?.object;
  if (!chart) return [release.chartSource];
  return chart.sourceRef && sameRef(chart.sourceRef, release.chartSource)
    ? [sourceRef]
    : [sourceRef, release.chartSource];
}

const bareNode = (ref: Ref): GraphNode => ({
  id: refKey(ref),
  ...toRef(ref),
  status: 'missing',
  stale: false,
  cause: null,
  warned: false,
  blockedBy: [],
  holdsUp: 0,
  unseen: 0,
});

const nodeOf = ({ resource }: Entry): GraphNode => ({
  ...bareNode(resource),
  status: resource.status,
  stale: resource.stale,
  cause: resource.diagnosis?.title ?? null,
  warned: resource.warnings.length > 0,
  blockedBy: resource.blockedBy.map(refKey),
});

function collect(view: FleetView, cluster: string): { nodes: Map<string, GraphNode>; edges: GraphEdge[] } {
  // Sorted by key alone, so that the order, and with it the drawing, does not follow status.
  const entries = [...view.entries(cluster)].sort((a, b) => (a.key < b.key ? -1 : 1));
  const listed = entries.map((entry) => ({ object: entry.object, node: nodeOf(entry) }));
  const nodes = new Map(listed.map(({ node }) => [node.id, node]));
  const edges: GraphEdge[] = [];
  for (const { object, node } of listed) {
    const link = (refs: Ref[], type: GraphEdge['type']): void => {
      for (const [from, ref] of new Map(refs.map((each) => [refKey(each), each]))) {
        if (!nodes.has(from) && view.isMissing(ref)) nodes.set(from, { ...bareNode(ref), stale: node.stale });
        if (nodes.has(from)) edges.push({ from, to: node.id, type });
        else node.unseen++;
      }
    };
    link(sourcesOf(view, object), 'source');
    link(object.dependsOn, 'dependsOn');
    // Nothing waits for a parent, and labels may name one on another cluster, so an absent one is no node.
    if (object.owner && !sameRef(object.owner, object) && view.get(object.owner)) link([object.owner], 'manages');
  }
  for (const node of nodes.values()) {
    node.blockedBy = node.blockedBy.filter((id) => nodes.has(id));
    for (const id of node.blockedBy) {
      const root = nodes.get(id);
      if (root && root !== node) root.holdsUp++;
    }
  }
  return { nodes, edges };
}

function upstreamIn(edges: GraphEdge[]): (id: string) => string[] {
  const upstream = new Map<string, string[]>();
  for (const { from, to } of edges) upstream.get(to)?.push(from) ?? upstream.set(to, [from]);
  return (id) => upstream.get(id) ?? [];
}

/** A bootstrap Kustomization manages the source that it reads. Such an edge orders nothing and is no fault. */
function withoutBootstrapLoops(ids: string[], edges: GraphEdge[]): GraphEdge[] {
  const loopOf = new Map(components(ids, upstreamIn(edges)).flatMap((members, i) => members.map((id) => [id, i])));
  return edges.filter(({ from, to, type }) => type !== 'manages' || loopOf.get(from) !== loopOf.get(to));
}

const clusterGraph = perCluster((view, cluster): Graph => {
  const { nodes, edges } = collect(view, cluster);
  const ids = [...nodes.keys()];
  const upstream = upstreamIn(withoutBootstrapLoops(ids, edges));
  // Found by walking upstream, so each is turned round to follow its edges.
  const ordered = components(ids, upstream).map((members) => members.reverse());
  const ownership = ownershipOf([...view.entries(cluster)].map(({ object }) => object));
  return {
    nodes: ordered.flat().flatMap((id) => nodes.get(id) ?? []),
    edges,
    cycles: ordered.filter((members) => isCycle(members, upstream)),
    teardownOrder: teardownWaves(ownership, () => true).map((wave) => wave.map(refKey).sort()),
  };
});

/** How delivery flows on these clusters. It takes O(n log n), and depth is no limit. */
export function graphOf(view: FleetView, clusters: string[]): Graph {
  const graphs = clusters.map((cluster) => clusterGraph(view, cluster));
  const depth = Math.max(0, ...graphs.map(({ teardownOrder }) => teardownOrder.length));
  return {
    nodes: graphs.flatMap(({ nodes }) => nodes),
    edges: graphs.flatMap(({ edges }) => edges),
    cycles: graphs.flatMap(({ cycles }) => cycles),
    teardownOrder: Array.from({ length: depth }, (_, wave) => graphs.flatMap((each) => each.teardownOrder[wave] ?? [])),
  };
}
