import { notFound } from '../../server/http';
import type { Route } from '../../server/route';
import type { Past } from '../../server/views';
import type { Core } from './core';

export async function wireHistory(_core: Core): Promise<{ history: Past; routes: Route[] }> {
  return { history: { viewAt: () => Promise.reject(notFound('History')) }, routes: [] };
}
