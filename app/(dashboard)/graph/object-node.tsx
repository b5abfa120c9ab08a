import type { Node, NodeProps } from '@xyflow/react';
import clsx from 'clsx';
import { Repeat, TriangleAlert } from 'lucide-react';
import { createContext, type ReactNode, useContext } from 'react';
import { STATUS_LOOK, StatusIcon } from '@/app/_ui/status';
import { TONE_TEXT } from '@/app/_ui/tone';
import type { GraphNode } from '@/lib/api/graph';
import { describeRef } from '@/lib/flux/ref';
import { plural } from '@/lib/formats/plural';
import type { Lineage, Network } from './network';

/** All that changes without moving a node. */
export interface Stage {
  network: Network;
  folds: Map<string, string[]>;
  opened: string[];
  troubled: ReadonlySet<string>;
  selected: string | null;
  lineage: Lineage | null;
  matches(node: GraphNode): boolean;
  select(id: string | null): void;
  focus(id: string): void;
  toggleFold(id: string): void;
}

export const StageContext = createContext<Stage | null>(null);

const BOX = { bad: 'border-bad bg-bad-soft', warn: 'border-warn/60 bg-warn-soft' };

function Fold({ node, stage }: { node: GraphNode; stage: Stage }): ReactNode {
  const behind = stage.folds.get(node.id) ?? [];
  const open = stage.opened.includes(node.id);
  const troubled = !open && behind.some((id) => stage.troubled.has(id));
  const label = open
    ? `Fold what follows ${node.name}`
    : `Show ${plural(behind.length, 'object')} behind ${node.name}${troubled ? ', some in trouble' : ''}`;
  return (
    <button
      type="button"
      tabIndex={-1}
      aria-label={label}
      title={label}
      onClick={() => stage.toggleFold(node.id)}
      className="group absolute inset-y-0 right-0 flex min-w-10 items-end justify-end p-0.75"
    >
      <span
        className={clsx(
          'flex min-w-5 items-center justify-center gap-0.5 rounded-sm px-1 text-xs/[14px] tabular-nums',
          troubled ? 'bg-bad font-medium text-surface' : 'bg-line/70 text-ink group-hover:bg-line-strong',
        )}
      >
        {troubled && <TriangleAlert aria-hidden className="size-3" />}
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
  const stage = useContext(StageContext);
  const node = stage?.network.byId.get(id);
  if (!stage || !node) return null;
  const { status, stale, holdsUp, kind } = node;
  const { lineage, network } = stage;
  const { label, tone } = STATUS_LOOK[status];
  const loud = !stale && (tone === 'bad' || tone === 'warn') ? tone : null;
  const folding = stage.folds.has(id) || stage.opened.includes(id);
  const inCycle = network.cycleOf.has(id);
  const aside = lineage && !lineage.upstream.has(id) && !lineage.downstream.has(id);
  const state = stale ? `Was ${label.toLowerCase()}` : label;
  const summary = [describeRef(node), state, node.cause, inCycle && 'in a cycle', holdsUp > 0 && `holds up ${holdsUp}`];
  return (
    <>
      <div
        className={clsx(
          'relative flex size-full overflow-hidden rounded-md border',
          loud ? BOX[loud] : aside ? 'bg-canvas text-muted' : 'border-line-strong bg-surface',
          status === 'missing' && 'border-dashed',
          stage.selected === id
            ? 'outline-2 outline-ink outline-offset-1'
            : stage.matches(node) && 'outline-2 outline-info',
        )}
      >
        <button
          type="button"
          tabIndex={-1}
          aria-pressed={stage.selected === id}
          aria-label={summary.filter(Boolean).join(', ')}
          title={summary.filter(Boolean).join('\n')}
          onClick={() => stage.select(id)}
          onDoubleClick={() => stage.focus(id)}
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
                <span className={clsx(loud && ['font-medium', TONE_TEXT[loud]])}>{state} · </span>
              )}
              {kind}
            </span>
          </span>
        </button>
        {folding && <Fold node={node} stage={stage} />}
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
