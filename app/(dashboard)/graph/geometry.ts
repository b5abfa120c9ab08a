export const NODE = { width: 190, height: 39 };
export const GAP = { x: 44, y: 8 };
export const PITCH = { x: NODE.width + GAP.x, y: NODE.height + GAP.y };

export interface Point {
  x: number;
  y: number;
}

/** Nodes are numbered in the order of delivery, so an edge with `from >= to` closes a loop. */
export interface Link {
  from: number;
  to: number;
  /** The link need not be drawn where a longer path leads the same way. */
  optional: boolean;
}

export interface LayoutInput {
  size: number;
  links: Link[];
}

export interface Layout {
  /** Each node's top left corner. */
  positions: Point[];
  /** For each link, the left ends of its runs through the columns that it skips; null if it is left out. */
  routes: (Point[] | null)[];
}

const ARROW = 4;

const curve = (from: Point, to: Point): string => {
  const bend = Math.min(Math.abs(to.x - from.x) / 2, PITCH.x / 2);
  return `C${from.x + bend} ${from.y} ${to.x - bend} ${to.y} ${to.x} ${to.y}`;
};

/** An SVG path from one node's right side to another's left. */
export function edgePath(from: Point, to: Point, route: Point[]): string {
  let at = { x: from.x + NODE.width, y: from.y + NODE.height / 2 };
  const end = { x: to.x - ARROW, y: to.y + NODE.height / 2 };
  let path = `M${at.x} ${at.y}`;
  if (to.x <= from.x) {
    // Back through the gap below both.
    const y = Math.max(from.y, to.y) + NODE.height + GAP.y / 2;
    const turn = GAP.x / 2;
    return `${path}C${at.x + turn} ${at.y} ${at.x + turn} ${y} ${at.x} ${y}H${end.x}C${end.x - turn} ${y} ${end.x - turn} ${end.y} ${end.x} ${end.y}`;
  }
  for (const point of route) {
    path += `${curve(at, point)}h${NODE.width}`;
    at = { x: point.x + NODE.width, y: point.y };
  }
  return path + curve(at, end);
}

export const arrowPath = (to: Point): string =>
  `M${to.x - 1} ${to.y + NODE.height / 2}l-${ARROW + 1} -${ARROW - 1}v${2 * (ARROW - 1)}z`;
