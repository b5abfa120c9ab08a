import type { GraphEdge } from '@/lib/api/graph';
import { lineageOf, type Network, needsOf, onward, reach } from './network';

export const VIEWS = ['trouble', 'outline', 'all'] as const;
export type View = (typeof VIEWS)[number];

/** Beyond this many, only those nearest to the anchor are drawn. */
export const MAX_DRAWN = 5000;
/** A longer downstream is shown as an outline. */
const WHOLE_DOWNSTREAM = 24;
const OUTLINE_KINDS = ['Kustomization', 'ResourceSet', 'FluxInstance'];

export interface Question {
  view: View;
  /** A node's id; it wins over the view. */
  focus: string | null;
  /** Nodes whose folds have been opened, in that order. */
  opened: string[];
  /** As of when the question was put, so that a change of status moves nothing. */
  troubled: ReadonlySet<string>;
  /** What the drawing is about. */
  anchor: string | null;
}

export interface Scene {
  /** In the order of delivery. */
  ids: string[];
  edges: GraphEdge[];
  /** The hidden nodes behind each drawn one. */
  folds: Map<string, string[]>;
  /** How many answer the question and are over the limit. */
  cut: number;
}

/** What is drawn, and what is folded behind it. It reads no status but `troubled`. */
export function sceneOf(network: Network, question: Question): Scene {
  const { view, focus, opened, anchor } = question;
  let shown = view === 'all' && !focus ? new Set(network.byId.keys()) : answer(network, question);
  for (const id of opened) {
    const behind = new Set(foldsOf(network, shown).get(id));
    const next = network
      .outOf(id)
      .flatMap(({ to }) => (isPlumbing(network, to) ? network.outOf(to).map((each) => each.to) : to));
    for (const each of next) if (behind.has(each)) shown.add(each);
  }
  const cut = Math.max(0, shown.size - MAX_DRAWN);
  if (cut > 0) shown = nearest(network, shown, anchor);
  return {
    ids: network.nodes.flatMap(({ id }) => (shown.has(id) ? id : [])),
    edges: edgesAmong(network, shown),
    folds: foldsOf(network, shown),
    cut,
  };
}

/** A HelmChart between a source and a release says nothing while it is healthy. */
const isPlumbing = (network: Network, id: string): boolean =>
  network.byId.get(id)?.kind === 'HelmChart' && network.into(id).length > 0 && network.outOf(id).length > 0;

function answer(network: Network, { view, focus, troubled }: Question): Set<string> {
  const before = (id: string, by: GraphEdge['type']): string[] =>
    network.into(id).flatMap(({ from, type }) => (type === by ? from : []));
  const kindOf = (id: string): string => network.byId.get(id)?.kind ?? '';
  const inOutline = (id: string): boolean =>
    troubled.has(id) ||
    OUTLINE_KINDS.includes(kindOf(id)) ||
    (kindOf(id) === 'HelmRelease' && before(id, 'manages').length === 0);
  const known = [...troubled].filter((id) => network.byId.has(id));
  let ids: Iterable<string>;
  if (focus) {
    const { upstream, downstream } = lineageOf(network, focus);
    const outline = [...downstream].filter(inOutline);
    ids = [...upstream, ...(downstream.size > WHOLE_DOWNSTREAM && outline.length > 1 ? outline : downstream)];
  } else if (view === 'trouble' && known.length > 0) {
    // A healthy dependency holds nothing up, so only the sources and a release's parent are added.
    ids = reach(known, (id) => [
      ...before(id, 'source'),
      ...(kindOf(id) === 'HelmRelease' ? before(id, 'manages') : []),
    ]);
  } else {
    const outline = [...network.byId.keys()].filter(inOutline);
    ids = reach(outline.length > 0 ? outline : network.byId.keys(), (id) => needsOf(network, id));
  }
  return new Set([...ids].filter((id) => id === focus || troubled.has(id) || !isPlumbing(network, id)));
}

/** Each hidden node goes behind the drawn one that manages it, or else the nearest that leads to it. */
function foldsOf(network: Network, shown: Set<string>): Map<string, string[]> {
  const { outOf } = onward(network);
  const holders = new Map([...shown].map((id) => [id, id]));
  for (const managedOnly of [true, false]) {
    for (const [id, holder] of holders) {
      for (const { to, type } of outOf(id))
        if (!holders.has(to) && (!managedOnly || type === 'manages')) holders.set(to, holder);
    }
  }
  const folds = new Map<string, string[]>();
  for (const [id, holder] of holders) {
    if (id !== holder && !isPlumbing(network, id)) folds.get(holder)?.push(id) ?? folds.set(holder, [id]);
  }
  return folds;
}

/** One edge for each pair, the most binding; a hidden HelmChart is bridged. */
function edgesAmong(network: Network, shown: Set<string>): GraphEdge[] {
  const pairs = new Map<string, GraphEdge>();
  for (const edge of network.edges) {
    if (!shown.has(edge.to)) continue;
    const bridged = !shown.has(edge.from) && isPlumbing(network, edge.from);
    for (const from of bridged ? needsOf(network, edge.from) : [edge.from]) {
      const pair = `${from} ${edge.to}`;
      if (shown.has(from) && (!pairs.has(pair) || edge.type === 'dependsOn')) pairs.set(pair, { ...edge, from });
    }
  }
  return [...pairs.values()];
}

function nearest(network: Network, shown: Set<string>, anchor: string | null): Set<string> {
  const around = (id: string): string[] => [
    ...network.into(id).map(({ from }) => from),
    ...network.outOf(id).map(({ to }) => to),
  ];
  const byDistance = new Set([...reach(anchor ? [anchor] : [], around), ...shown]);
  return new Set([...byDistance].filter((id) => shown.has(id)).slice(0, MAX_DRAWN));
}
