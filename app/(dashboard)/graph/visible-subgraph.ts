import type { GraphEdge } from '@/lib/api/graph';
import { reachable } from '@/lib/formats/collections';
import { forwardEdges, type GraphIndex, lineageOf, prerequisitesOf } from './graph-index';

export const VIEWS = ['trouble', 'outline', 'all'] as const;
export type View = (typeof VIEWS)[number];

/** Beyond this many, only those nearest to the anchor are drawn. */
export const MAX_DRAWN = 5000;
/** A longer downstream is shown as an outline. */
const WHOLE_DOWNSTREAM = 24;
const OUTLINE_KINDS = ['Kustomization', 'ResourceSet', 'FluxInstance'];

export interface SubgraphQuery {
  view: View;
  /** A node's id; it wins over the view. */
  focus: string | null;
  /** Nodes whose folds have been opened, in that order. */
  opened: string[];
  /** As of when the view was chosen, so that a change of status moves nothing. */
  unhealthy: ReadonlySet<string>;
  /** What the drawing is about. */
  anchor: string | null;
}

export interface Subgraph {
  /** In the order of delivery. */
  ids: string[];
  edges: GraphEdge[];
  /** The hidden nodes behind each drawn one. */
  folds: Map<string, string[]>;
  /** How many selected nodes are over the limit. */
  cut: number;
}

/** What is drawn, and what is folded behind it. No status is read but `unhealthy`. */
export function visibleSubgraph(graphIndex: GraphIndex, query: SubgraphQuery): Subgraph {
  const { view, focus, opened, anchor } = query;
  let shown = view === 'all' && !focus ? new Set(graphIndex.byId.keys()) : selectNodes(graphIndex, query);
  for (const id of opened) {
    const behind = new Set(foldsOf(graphIndex, shown).get(id));
    const next = graphIndex
      .outOf(id)
      .flatMap(({ to }) => (isIntermediateChart(graphIndex, to) ? graphIndex.outOf(to).map((each) => each.to) : to));
    for (const each of next) if (behind.has(each)) shown.add(each);
  }
  const cut = Math.max(0, shown.size - MAX_DRAWN);
  if (cut > 0) shown = nearest(graphIndex, shown, anchor);
  return {
    ids: graphIndex.nodes.flatMap(({ id }) => (shown.has(id) ? id : [])),
    edges: edgesAmong(graphIndex, shown),
    folds: foldsOf(graphIndex, shown),
    cut,
  };
}

/** A HelmChart between a source and a release says nothing while it is healthy. */
const isIntermediateChart = (graphIndex: GraphIndex, id: string): boolean =>
  graphIndex.byId.get(id)?.kind === 'HelmChart' && graphIndex.into(id).length > 0 && graphIndex.outOf(id).length > 0;

function selectNodes(graphIndex: GraphIndex, { view, focus, unhealthy }: SubgraphQuery): Set<string> {
  const before = (id: string, by: GraphEdge['type']): string[] =>
    graphIndex.into(id).flatMap(({ from, type }) => (type === by ? from : []));
  const kindOf = (id: string): string => graphIndex.byId.get(id)?.kind ?? '';
  const inOutline = (id: string): boolean =>
    unhealthy.has(id) ||
    OUTLINE_KINDS.includes(kindOf(id)) ||
    (kindOf(id) === 'HelmRelease' && before(id, 'manages').length === 0);
  const known = [...unhealthy].filter((id) => graphIndex.byId.has(id));
  let ids: Iterable<string>;
  if (focus) {
    const { upstream, downstream } = lineageOf(graphIndex, focus);
    const outline = [...downstream].filter(inOutline);
    ids = [...upstream, ...(downstream.size > WHOLE_DOWNSTREAM && outline.length > 1 ? outline : downstream)];
  } else if (view === 'trouble' && known.length > 0) {
    // A healthy dependency holds nothing up, so only the sources and a release's parent are added.
    ids = reachable(known, (id) => [
      ...before(id, 'source'),
      ...(kindOf(id) === 'HelmRelease' ? before(id, 'manages') : []),
    ]);
  } else {
    const outline = [...graphIndex.byId.keys()].filter(inOutline);
    ids = reachable(outline.length > 0 ? outline : graphIndex.byId.keys(), (id) => prerequisitesOf(graphIndex, id));
  }
  return new Set([...ids].filter((id) => id === focus || unhealthy.has(id) || !isIntermediateChart(graphIndex, id)));
}

/** Each hidden node goes behind the drawn one that manages it, or else the nearest that leads to it. */
function foldsOf(graphIndex: GraphIndex, shown: Set<string>): Map<string, string[]> {
  const { outOf } = forwardEdges(graphIndex);
  const holders = new Map([...shown].map((id) => [id, id]));
  for (const managedOnly of [true, false]) {
    for (const [id, holder] of holders) {
      for (const { to, type } of outOf(id))
        if (!holders.has(to) && (!managedOnly || type === 'manages')) holders.set(to, holder);
    }
  }
  const folds = new Map<string, string[]>();
  for (const [id, holder] of holders) {
    if (id !== holder && !isIntermediateChart(graphIndex, id)) folds.get(holder)?.push(id) ?? folds.set(holder, [id]);
  }
  return folds;
}

/** One edge for each pair, the most binding; a hidden HelmChart is bridged. */
function edgesAmong(graphIndex: GraphIndex, shown: Set<string>): GraphEdge[] {
  const pairs = new Map<string, GraphEdge>();
  for (const edge of graphIndex.edges) {
    if (!shown.has(edge.to)) continue;
    const bridged = !shown.has(edge.from) && isIntermediateChart(graphIndex, edge.from);
    for (const from of bridged ? prerequisitesOf(graphIndex, edge.from) : [edge.from]) {
      const pair = `${from} ${edge.to}`;
      if (shown.has(from) && (!pairs.has(pair) || edge.type === 'dependsOn')) pairs.set(pair, { ...edge, from });
    }
  }
  return [...pairs.values()];
}

function nearest(graphIndex: GraphIndex, shown: Set<string>, anchor: string | null): Set<string> {
  const around = (id: string): string[] => [
    ...graphIndex.into(id).map(({ from }) => from),
    ...graphIndex.outOf(id).map(({ to }) => to),
  ];
  const byDistance = new Set([...reachable(anchor ? [anchor] : [], around), ...shown]);
  return new Set([...byDistance].filter((id) => shown.has(id)).slice(0, MAX_DRAWN));
}
