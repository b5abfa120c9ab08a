import { layout as dagre, Graph } from '@dagrejs/dagre';
import { GAP, type Layout, type Link, NODE, PITCH, type Point, type Sketch } from './geometry';
import { columnsOf, essentialLinks, layeredLayout, routesOf } from './layers';

/** dagre's time grows faster than this, the nodes and the columns that edges cross; a thousand nodes take it many seconds. */
const DAGRE_LIMIT = 400;

function dagreLayout(sketch: Sketch, kept: Set<Link>, columns: number[]): Layout {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: GAP.y, ranksep: GAP.x, edgesep: GAP.y });
  for (const node of columns.keys()) graph.setNode(`n${node}`, { ...NODE });
  for (const { from, to } of kept) graph.setEdge(`n${from}`, `n${to}`, {});
  dagre(graph);

  const places = columns.map((_, node) => {
    const { x, y }: Point = graph.node(`n${node}`);
    return { x: Math.round(x - NODE.width / 2), y: Math.round(y - NODE.height / 2) };
  });
  const routes = routesOf(sketch, kept);
  sketch.links.forEach((link, index) => {
    if (!kept.has(link)) return;
    // Between its ends, dagre's points alternate between a gap and the middle of a column.
    const points: Point[] = graph.edge(`n${link.from}`, `n${link.to}`).points;
    const start = places[link.from]?.x ?? 0;
    routes[index] = points
      .slice(1, -1)
      .filter((_, at) => at % 2 === 1)
      .map(({ y }, step) => ({ x: start + (step + 1) * PITCH.x, y: Math.round(y) }));
  });
  return { places, routes };
}

/** Left to right: by dagre while it is quick, and by plain layers beyond. */
export function arrange(sketch: Sketch): Layout {
  const kept = essentialLinks(sketch);
  const columns = columnsOf(sketch.size, [...kept]);
  const effort = [...kept].reduce((sum, { from, to }) => sum + (columns[to] ?? 0) - (columns[from] ?? 0), sketch.size);
  return effort > 0 && effort <= DAGRE_LIMIT ? dagreLayout(sketch, kept, columns) : layeredLayout(sketch, kept);
}
