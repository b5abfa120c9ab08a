import { type Layout, type LayoutInput, type Link, PITCH } from './geometry';
import { lookupBy } from './graph-index';

const SWEEPS = 2;

/** The links that shape the drawing: those that point forward, less the optional ones that a longer path implies. */
export function essentialLinks({ size, links }: LayoutInput): Set<Link> {
  const into = lookupBy(
    links.filter(({ from, to }) => from < to),
    ({ to }) => to,
  );
  const ancestors: bigint[] = [];
  const kept = new Set<Link>();
  for (let node = 0; node < size; node++) {
    let distant = 0n;
    let direct = 0n;
    for (const { from } of into(node)) {
      distant |= ancestors[from] ?? 0n;
      direct |= 1n << BigInt(from);
    }
    for (const link of into(node)) if (!link.optional || ((distant >> BigInt(link.from)) & 1n) === 0n) kept.add(link);
    ancestors.push(distant | direct);
  }
  return kept;
}

/** Each node stands right of all that leads to it; one with nothing before it stands next to what it leads to. */
export function columnsOf(size: number, links: Link[]): number[] {
  const [into, outOf] = [lookupBy(links, ({ to }) => to), lookupBy(links, ({ from }) => from)];
  const columns: number[] = [];
  const at = (node: number): number => columns[node] ?? 0;
  for (let node = 0; node < size; node++)
    columns.push(into(node).reduce((last, { from }) => Math.max(last, at(from) + 1), 0));
  return columns.map((column, node) =>
    column > 0 || outOf(node).length === 0
      ? column
      : outOf(node).reduce((first, { to }) => Math.min(first, at(to) - 1), size),
  );
}

/** The rows nearest to the preferred ones, in order, of which no two overlap: neighbours that would are centred together. */
function spread(preferredRows: number[]): number[] {
  const blocks: { sum: number; count: number }[] = [];
  preferredRows.forEach((preferred, index) => {
    const block = { sum: preferred - index, count: 1 };
    for (let last = blocks.at(-1); last && last.sum / last.count > block.sum / block.count; last = blocks.at(-1)) {
      block.sum += last.sum;
      block.count += last.count;
      blocks.pop();
    }
    blocks.push(block);
  });
  return blocks
    .flatMap(({ sum, count }) => Array<number>(count).fill(sum / count))
    .map((offset, index) => offset + index);
}

export const routesOf = ({ links }: LayoutInput, kept: Set<Link>): Layout['routes'] =>
  links.map((link) => (kept.has(link) || !link.optional ? [] : null));

/** Columns ordered by their neighbours' mean row, in O(n log n). Unlike dagre's, its long edges pass behind nodes. */
export function layeredLayout(input: LayoutInput, kept = essentialLinks(input)): Layout {
  const links = [...kept];
  const [into, outOf] = [lookupBy(links, ({ to }) => to), lookupBy(links, ({ from }) => from)];
  const columns = columnsOf(input.size, links);
  const members = lookupBy([...columns.keys()], (node) => columns[node]);
  const order = [...new Set(columns)].sort((a, b) => a - b);
  const rows = columns.map(() => 0);
  const sweep = (through: number[], neighboursOf: (node: number) => number[]): void => {
    for (const column of through) {
      const preferredRows = members(column).map((node) => {
        const neighbours = neighboursOf(node).length > 0 ? neighboursOf(node) : [node];
        return { node, row: neighbours.reduce((sum, each) => sum + (rows[each] ?? 0), 0) / neighbours.length };
      });
      preferredRows.sort((a, b) => a.row - b.row);
      const given = spread(preferredRows.map(({ row }) => row));
      for (const [index, { node }] of preferredRows.entries()) rows[node] = given[index] ?? 0;
    }
  };
  const forward = (): void => sweep(order, (node) => into(node).map(({ from }) => from));
  forward();
  for (let round = 0; round < SWEEPS; round++) {
    sweep(order.toReversed(), (node) => outOf(node).map(({ to }) => to));
    forward();
  }
  const positions = columns.map((column, node) => ({
    x: column * PITCH.x,
    y: Math.round((rows[node] ?? 0) * PITCH.y),
  }));
  return { positions, routes: routesOf(input, kept) };
}
