import type { Node, NodeProps } from '@xyflow/react';
import clsx from 'clsx';
import { Repeat, TriangleAlert } from 'lucide-react';
import { createContext, type ReactNode, useContext } from 'react';
import { STATUS_APPEARANCE, StatusIcon } from '@/app/_ui/status';
import { TONE_TEXT } from '@/app/_ui/tone-classes';
import type { GraphNode } from '@/lib/api/graph';
import { describeRef } from '@/lib/flux/ref';
import { plural } from '@/lib/formats/plural';
import type { GraphIndex, Lineage } from './graph-index';

/** All that changes without moving a node. */
export interface GraphState {
  graphIndex: GraphIndex;
  folds: Map<string, string[]>;
  opened: string[];
  unhealthy: ReadonlySet<string>;
  selected: string | null;
  lineage: Lineage | null;
  matches(node: GraphNode): boolean;
  select(id: string | null): void;
  focus(id: string): void;
  toggleFold(id: string): void;
}

export const GraphStateContext = createContext<GraphState | null>(null);

const BOX = { bad: 'border-bad bg-bad-soft', warn: 'border-warn/60 bg-warn-soft' };

function Fold({ node, graphState }: { node: GraphNode; graphState: GraphState }): ReactNode {
  const behind = graphState.folds.get(node.id) ?? [];
  const open = graphState.opened.includes(node.id);
  const unhealthy = !open && behind.some((id) => graphState.unhealthy.has(id));
  const label = open
    ? `Fold what follows ${node.name}`
    : `Show ${plural(behind.length, 'object')} behind ${node.name}${unhealthy ? ', some unhealthy' : ''}`;
  return (
    <button
      type="button"
      tabIndex={-1}
      aria-label={label}
      title={label}
      onClick={() => graphState.toggleFold(node.id)}
      className="group absolute inset-y-0 right-0 flex min-w-10 items-end justify-end p-0.75"
    >
      <span
        className={clsx(
          'flex min-w-5 items-center justify-center gap-0.5 rounded-sm px-1 text-xs/[14px] tabular-nums',
          unhealthy ? 'bg-bad font-medium text-surface' : 'bg-line/70 text-ink group-hover:bg-line-strong',
        )}
      >
        {unhealthy && <TriangleAlert aria-hidden className="size-3" />}
        {open ? '−' : `+${behind.length}`}
      </span>
    </button>
  );
}

/** Above the box, where it takes no room from the name. */
function Badge({ children }: { children: ReactNode }): ReactNode {
  return (
    <span className="pointer-events-none absolute -top-2 right-1.5 flex items-center gap-0.5 rounded-full bg-bad px-1.5 font-medium text-[10px]/[13px] text-surface">
      {children}
    </span>
  );
}

export function ObjectNode({ id }: NodeProps<Node>): ReactNode {
  const graphState = useContext(GraphStateContext);
  const node = graphState?.graphIndex.byId.get(id);
  if (!graphState || !node) return null;
  const { status, stale, holdsUp, kind } = node;
  const { lineage, graphIndex } = graphState;
  const { label, tone } = STATUS_APPEARANCE[status];
  const emphasis = !stale && (tone === 'bad' || tone === 'warn') ? tone : null;
  const folding = graphState.folds.has(id) || graphState.opened.includes(id);
  const inCycle = graphIndex.cycleOf.has(id);
  const dimmed = lineage && !lineage.upstream.has(id) && !lineage.downstream.has(id);
  const state = stale ? `Was ${label.toLowerCase()}` : label;
  const summary = [describeRef(node), state, node.cause, inCycle && 'in a cycle', holdsUp > 0 && `holds up ${holdsUp}`];
  return (
    <>
      <div
        className={clsx(
          'relative flex size-full overflow-hidden rounded-md border',
          emphasis ? BOX[emphasis] : dimmed ? 'bg-canvas text-muted' : 'border-line-strong bg-surface',
          status === 'missing' && 'border-dashed',
          graphState.selected === id
            ? 'outline-2 outline-ink outline-offset-1'
            : graphState.matches(node) && 'outline-2 outline-info',
        )}
      >
        <button
          type="button"
          tabIndex={-1}
          aria-pressed={graphState.selected === id}
          aria-label={summary.filter(Boolean).join(', ')}
          title={summary.filter(Boolean).join('\n')}
          onClick={() => graphState.select(id)}
          onDoubleClick={() => graphState.focus(id)}
          className="flex min-w-0 flex-1 items-center gap-1.5 pr-1 pl-2 text-left outline-none"
        >
          {node.warned && status === 'ready' && !stale ? (
            <TriangleAlert aria-hidden className="size-3.5 text-warn" />
          ) : (
            <StatusIcon status={status} stale={stale} />
          )}
          <span className="grid min-w-0 flex-1 grid-cols-1">
            <span className="truncate font-medium text-[14px]/[18px]">{node.name}</span>
            <span className={clsx('truncate text-xs/[15px] text-muted', folding && 'pr-7')}>
              {(status !== 'ready' || stale) && (
                <span className={clsx(emphasis && ['font-medium', TONE_TEXT[emphasis]])}>{state} · </span>
              )}
              {kind}
            </span>
          </span>
        </button>
        {folding && <Fold node={node} graphState={graphState} />}
      </div>
      {inCycle ? (
        <Badge>
          <Repeat aria-hidden className="size-2.5" />
          cycle
        </Badge>
      ) : (
        holdsUp > 0 && !stale && <Badge>holds up {holdsUp.toLocaleString('en')}</Badge>
      )}
    </>
  );
}
