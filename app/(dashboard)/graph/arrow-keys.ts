import type { PositionedGraph } from './use-layout';

export const ARROWS: Record<string, { x: number; y: number }> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** Where an arrow key leads: sideways along an edge if there is one, else to the nearest node that way. */
export function neighbour(
  { positions, edges }: PositionedGraph,
  id: string,
  way: { x: number; y: number },
): string | undefined {
  const here = positions.get(id);
  if (!here) return undefined;
  const linked = new Set(edges.flatMap(({ from, to }) => (from === id ? to : to === id ? from : [])));
  let best: { id: string; cost: number } | undefined;
  for (const [other, { x, y }] of positions) {
    const [dx, dy] = [x - here.x, y - here.y];
    if (dx * way.x + dy * way.y <= 0) continue;
    const preferred = way.x === 0 ? dx === 0 : linked.has(other);
    const cost = Math.abs(dx) * 4 + Math.abs(dy) + (preferred ? 0 : 1e9);
    if (!best || cost < best.cost) best = { id: other, cost };
  }
  return best?.id;
}
