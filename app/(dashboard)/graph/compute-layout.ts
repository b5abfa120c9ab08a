import { layout as dagre, Graph } from '@dagrejs/dagre';
import { GAP, type Layout, type LayoutInput, type Link, NODE, PITCH, type Point } from './geometry';
import { columnsOf, essentialLinks, layeredLayout, routesOf } from './layered-layout';

/** dagre's time grows faster than this, the nodes and the columns that edges cross; a thousand nodes take it many seconds. */
const DAGRE_LIMIT = 400;

function dagreLayout(input: LayoutInput, kept: Set<Link>, columns: number[]): Layout {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: GAP.y, ranksep: GAP.x, edgesep: GAP.y });
  for (const node of columns.keys()) graph.setNode(`n${node}`, { ...NODE });
  for (const { from, to } of kept) graph.setEdge(`n${from}`, `n${to}`, {});
  dagre(graph);

  const positions = columns.map((_, node) => {
    const { x, y }: Point = graph.node(`n${node}`);
    return { x: Math.round(x - NODE.width / 2), y: Math.round(y - NODE.height / 2) };
  });
  const routes = routesOf(input, kept);
  input.links.forEach((link, index) => {
    if (!kept.has(link)) return;
    // Between its ends, dagre's points alternate between a gap and the middle of a column.
    const points: Point[] = graph.edge(`n${link.from}`, `n${link.to}`).points;
    const start = positions[link.from]?.x ?? 0;
    routes[index] = points
      .slice(1, -1)
      .filter((_, at) => at % 2 === 1)
      .map(({ y }, step) => ({ x: start + (step + 1) * PITCH.x, y: Math.round(y) }));
  });
  return { positions, routes };
}

/** Left to right: by dagre while it is quick, and by plain layers beyond. */
export function computeLayout(input: LayoutInput): Layout {
  const kept = essentialLinks(input);
  const columns = columnsOf(input.size, [...kept]);
  const cost = [...kept].reduce((sum, { from, to }) => sum + (columns[to] ?? 0) - (columns[from] ?? 0), input.size);
  return cost > 0 && cost <= DAGRE_LIMIT ? dagreLayout(input, kept, columns) : layeredLayout(input, kept);
}
