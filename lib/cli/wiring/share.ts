import type { Route } from '../../server/route';
import type { Core } from './core';

export async function wireShare(_core: Core): Promise<{ routes: Route[] }> {
  return { routes: [] };
}
