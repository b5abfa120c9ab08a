import type { Core } from './core';

export type Storage = Record<string, never>;

export async function wireStorage(_core: Core): Promise<{ storage: Storage }> {
  return { storage: {} };
}
