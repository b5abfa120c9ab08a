import { diagnose } from '../../analysis/diagnosis/diagnose';
import type { Route } from '../../server/route';
import type { Core } from './core';

export async function wireEvidence(core: Core): Promise<{ routes: Route[] }> {
  core.fleet.advise({ diagnose });
  return { routes: [] };
}
