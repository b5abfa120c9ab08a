import { ViewportPortal } from '@xyflow/react';
import { type ReactNode, useMemo } from 'react';
import type { GraphEdge } from '@/lib/api/graph';
import { EDGE_LOOK } from './edge-look';
import { arrowPath, edgePath } from './geometry';
import type { Lineage, Network } from './network';
import type { Drawing } from './use-drawing';

/** Later ones are painted over earlier ones. */
const STRESS = {
  faded: { color: 'var(--color-muted)', opacity: 0.16, width: 1 },
  plain: { color: 'var(--color-muted)', opacity: 0.6, width: 1 },
  related: { color: 'var(--color-ink)', opacity: 0.8, width: 1.25 },
  failing: { color: 'var(--color-bad)', opacity: 1, width: 1.75 },
};
type Stress = keyof typeof STRESS;

/** Whether a fault travels along this edge, either way: a failing child fails its parent's health check. */
function carriesFault({ byId, cycleOf }: Network, { from, to, type }: GraphEdge): boolean {
  const [before, after] = [byId.get(from), byId.get(to)];
  if (!before || !after || after.stale) return false;
  if (type === 'manages') return before.blockedBy.includes(to);
  if (before.status === 'missing' || (cycleOf.has(from) && cycleOf.get(from) === cycleOf.get(to))) return true;
  return after.blockedBy.some((root) => root === from || before.blockedBy.includes(root));
}

interface EdgesProps {
  network: Network;
  drawing: Drawing;
  lineage: Lineage | null;
}

function strokesOf({ network, drawing, lineage }: EdgesProps): Map<string, { line: string; heads: Set<string> }> {
  const strokes = new Map<string, { line: string; heads: Set<string> }>();
  const explained = new Set(
    drawing.edges.filter((edge) => edge.route && carriesFault(network, edge)).map(({ to }) => to),
  );
  for (const edge of drawing.edges) {
    const [from, to] = [drawing.places.get(edge.from), drawing.places.get(edge.to)];
    const failing = carriesFault(network, edge);
    if (!from || !to || !(edge.route || (failing && !explained.has(edge.to)))) continue;
    const related =
      lineage && [lineage.upstream, lineage.downstream].some((side) => side.has(edge.from) && side.has(edge.to));
    const stress: Stress = failing ? 'failing' : related ? 'related' : lineage ? 'faded' : 'plain';
    const stroke = strokes.get(`${stress} ${edge.type}`) ?? { line: '', heads: new Set() };
    stroke.line += edgePath(from, to, edge.route ?? []);
    stroke.heads.add(arrowPath(to));
    strokes.set(`${stress} ${edge.type}`, stroke);
  }
  return strokes;
}

/** All edges of one look are one path, so that thousands of them are a dozen elements. */
export function Edges({ network, drawing, lineage }: EdgesProps): ReactNode {
  const strokes = useMemo(() => strokesOf({ network, drawing, lineage }), [network, drawing, lineage]);
  return (
    <ViewportPortal>
      <svg aria-hidden="true" className="pointer-events-none absolute top-0 left-0 -z-10 size-px overflow-visible">
        {Object.entries(STRESS).flatMap(([stress, { color, opacity, width }]) =>
          Object.entries(EDGE_LOOK).map(([type, dashes]) => {
            const stroke = strokes.get(`${stress} ${type}`);
            return (
              stroke && (
                <g key={stress + type} data-edges={`${stress} ${type}`} fillOpacity={opacity} strokeOpacity={opacity}>
                  <path d={stroke.line} fill="none" stroke={color} strokeWidth={width} strokeDasharray={dashes} />
                  <path d={[...stroke.heads].join('')} fill={color} />
                </g>
              )
            );
          }),
        )}
      </svg>
    </ViewportPortal>
  );
}
