import type { Sketch } from './geometry';
import { layOut } from './layout';

self.addEventListener('message', ({ data }: MessageEvent<{ id: number; sketch: Sketch }>) => {
  self.postMessage({ id: data.id, layout: layOut(data.sketch) });
});
