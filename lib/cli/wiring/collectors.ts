import type { Core } from './core';

export async function wireCollectors(_core: Core): Promise<{ clusters: Record<string, never> }> {
  return { clusters: {} };
}
