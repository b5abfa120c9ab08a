import { useEffect, useMemo, useState } from 'react';
import type { GraphEdge } from '@/lib/api/graph';
import type { Layout, Point, Sketch } from './geometry';
import { layeredLayout } from './layers';
import type { Scene } from './scene';

export interface Drawing {
  /** The question that it answers. */
  subject: string;
  places: Map<string, Point>;
  /** One without a route is implied by a longer path, and drawn only when a fault travels along it. */
  edges: (GraphEdge & { route: Point[] | null })[];
}

type Shape = Pick<Scene, 'ids' | 'edges'> & { subject: string };

let worker: Worker | undefined;
let requests = 0;

/** Null where the worker cannot run, as when its script is gone after an upgrade. */
function askWorker(sketch: Sketch): Promise<Layout | null> {
  return new Promise((resolve) => {
    const id = ++requests;
    const listening = new AbortController();
    const end = (layout: Layout | null): void => {
      listening.abort();
      resolve(layout);
    };
    const fail = (): void => {
      worker?.terminate();
      worker = undefined;
      end(null);
    };
    worker ??= new Worker(new URL('./arrange.worker.ts', import.meta.url));
    worker.addEventListener('message', ({ data }) => data.id === id && end(data.layout), { signal: listening.signal });
    worker.addEventListener('error', fail, { signal: listening.signal });
    worker.postMessage({ id, sketch });
  });
}

async function draw({ subject, ids, edges }: Shape): Promise<Drawing> {
  const numbers = new Map(ids.map((id, index) => [id, index]));
  const links = edges.map(({ from, to, type }) => ({
    from: numbers.get(from) ?? 0,
    to: numbers.get(to) ?? 0,
    optional: type !== 'dependsOn',
  }));
  const sketch = { size: ids.length, links };
  const { places, routes } = (await askWorker(sketch).catch(() => null)) ?? layeredLayout(sketch);
  return {
    subject,
    places: new Map(places.map((place, index) => [ids[index] ?? '', place])),
    edges: edges.map((edge, index) => ({ ...edge, route: routes[index] ?? null })),
  };
}

/** Lays a scene out off the main thread, and again only when its shape changes. The last drawing stays meanwhile. */
export function useDrawing(subject: string, { ids, edges }: Scene): Drawing | null {
  const shape = useMemo(() => JSON.stringify({ subject, ids, edges } satisfies Shape), [subject, ids, edges]);
  const [drawing, setDrawing] = useState<Drawing | null>(null);
  useEffect(() => {
    let wanted = true;
    void draw(JSON.parse(shape)).then((drawn) => wanted && setDrawing(drawn));
    return () => {
      wanted = false;
    };
  }, [shape]);
  return drawing;
}
