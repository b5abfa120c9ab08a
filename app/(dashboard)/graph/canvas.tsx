import '@xyflow/react/dist/base.css';
import { type Node, ReactFlow, ReactFlowProvider, useReactFlow } from '@xyflow/react';
import clsx from 'clsx';
import { Maximize, Minus, Plus } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from 'react';
import { Button } from '@/app/_ui/button';
import { describeRef } from '@/lib/flux/ref';
import { ARROWS, neighbour } from './arrows';
import { follow, frame, LEGIBLE_ZOOM, MIN_ZOOM, reveal, type Size } from './camera';
import { Edges } from './edges';
import { NODE } from './geometry';
import { ObjectNode, type Stage, StageContext } from './object-node';
import type { Drawing } from './use-drawing';

const NODE_TYPES = { object: ObjectNode };
/** More nodes than this are rendered only while they are in view. */
const ALWAYS_RENDERED = 200;
const PAN_PX = 120;

interface CanvasProps {
  stage: Stage;
  drawing: Drawing;
  /** The node that the view opens on. */
  anchor: string | null;
}

const nodesOf = ({ places }: Drawing): Node[] =>
  [...places].map(([id, position]) => ({
    id,
    position,
    type: 'object',
    data: {},
    ...NODE,
    measured: NODE,
    handles: [],
  }));

function Flow({ stage, drawing, anchor }: CanvasProps): ReactNode {
  const { selected, network } = stage;
  const flow = useReactFlow();
  const box = useRef<HTMLDivElement>(null);
  const last = useRef<Drawing | null>(null);
  const toggled = useRef<string | null>(null);
  const [started, setStarted] = useState(false);
  const [framed, setFramed] = useState(false);
  const nodes = useMemo(() => nodesOf(drawing), [drawing]);
  const screen = (): Size => box.current?.getBoundingClientRect() ?? { width: 0, height: 0 };
  const reframe = (minZoom: number): void => {
    const around = drawing.places.get(selected ?? '') ?? drawing.places.get(anchor ?? '');
    if (drawing.places.size > 0) void flow.setViewport(frame([...drawing.places.values()], around, screen(), minZoom));
  };

  const adjust = useEffectEvent((next: Drawing) => {
    const before = last.current;
    last.current = next;
    setFramed(true);
    if (before?.subject !== next.subject) return reframe(LEGIBLE_ZOOM);
    const still = toggled.current ?? selected ?? anchor ?? '';
    const [from, to] = [before.places.get(still), next.places.get(still)];
    if (from && to) void flow.setViewport(follow(from, to, flow.getViewport()));
  });
  useEffect(() => {
    if (started) adjust(drawing);
  }, [started, drawing]);

  const show = useEffectEvent((id: string) => {
    const place = drawing.places.get(id);
    if (place && framed) void flow.setViewport(reveal(place, flow.getViewport(), screen()));
  });
  useEffect(() => {
    if (selected) show(selected);
  }, [selected]);

  // The keys go to the box, since a node that leaves the view may be unmounted with the focus in it.
  const handled = useMemo((): Stage => {
    const then =
      <T,>(act: (id: T) => void) =>
      (id: T) => {
        box.current?.focus({ preventScroll: true });
        act(id);
      };
    const toggleFold = then((id: string) => {
      toggled.current = id;
      stage.toggleFold(id);
    });
    return { ...stage, select: then(stage.select), toggleFold };
  }, [stage]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.metaKey || event.ctrlKey || event.altKey) return;
    const way = ARROWS[event.key];
    const keys: Record<string, () => unknown> = {
      '+': () => flow.zoomIn(),
      '=': () => flow.zoomIn(),
      '-': () => flow.zoomOut(),
      '0': () => reframe(MIN_ZOOM),
      Escape: () => stage.select(null),
      Enter: () => selected && stage.focus(selected),
      ' ': () => selected && handled.toggleFold(selected),
    };
    if (way && event.shiftKey) {
      const { x, y, zoom } = flow.getViewport();
      void flow.setViewport({ x: x - way.x * PAN_PX, y: y - way.y * PAN_PX, zoom });
    } else if (way) {
      stage.select(selected && drawing.places.has(selected) ? (neighbour(drawing, selected, way) ?? selected) : anchor);
    } else if (keys[event.key]) keys[event.key]?.();
    else return;
    event.preventDefault();
  };

  const current = network.byId.get(selected ?? '');
  return (
    <>
      <div
        ref={box}
        role="application"
        aria-label="Graph"
        aria-describedby="graph-keys"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the arrow keys
        tabIndex={0}
        data-drawn={framed ? drawing.places.size : undefined}
        onKeyDown={onKeyDown}
        className={clsx('absolute inset-0 -outline-offset-2', !framed && 'opacity-0')}
      >
        <StageContext value={handled}>
          <ReactFlow
            role="presentation"
            nodes={nodes}
            nodeTypes={NODE_TYPES}
            onInit={() => setStarted(true)}
            onPaneClick={() => stage.select(null)}
            onlyRenderVisibleElements={nodes.length > ALWAYS_RENDERED}
            minZoom={MIN_ZOOM}
            maxZoom={1.75}
            panOnScroll
            zoomOnDoubleClick={false}
            nodesDraggable={false}
            nodesConnectable={false}
            nodesFocusable={false}
            disableKeyboardA11y
            deleteKeyCode={null}
            selectionKeyCode={null}
            panActivationKeyCode={null}
            className="bg-transparent! [--xy-attribution-background-color:var(--color-canvas)] [&_a]:text-muted!"
          >
            <Edges network={network} drawing={drawing} lineage={stage.lineage} />
          </ReactFlow>
        </StageContext>
      </div>
      <p aria-live="polite" className="sr-only">
        {current && `${describeRef(current)}, ${current.status}`}
      </p>
      <div className="absolute bottom-3 left-3 flex gap-1">
        <Button size="sm" icon={Plus} aria-label="Zoom in" onClick={() => flow.zoomIn()} />
        <Button size="sm" icon={Minus} aria-label="Zoom out" onClick={() => flow.zoomOut()} />
        <Button size="sm" icon={Maximize} aria-label="Fit to the screen" onClick={() => reframe(MIN_ZOOM)} />
      </div>
    </>
  );
}

export default function Canvas(props: CanvasProps): ReactNode {
  return (
    <ReactFlowProvider>
      <Flow {...props} />
    </ReactFlowProvider>
  );
}
