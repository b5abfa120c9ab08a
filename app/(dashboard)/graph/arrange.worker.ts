import { arrange } from './arrange';
import type { Sketch } from './geometry';

self.addEventListener('message', ({ data }: MessageEvent<{ id: number; sketch: Sketch }>) => {
  self.postMessage({ id: data.id, layout: arrange(data.sketch) });
});
