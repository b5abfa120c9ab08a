import { computeLayout } from './compute-layout';
import type { LayoutInput } from './geometry';

self.addEventListener('message', ({ data }: MessageEvent<{ id: number; input: LayoutInput }>) => {
  self.postMessage({ id: data.id, layout: computeLayout(data.input) });
});
