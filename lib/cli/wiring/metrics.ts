import type { Route } from '../../server/route';
import type { Core } from './core';

export async function wireMetrics(_core: Core): Promise<{ routes: Route[] }> {
  return { routes: [] };
}
