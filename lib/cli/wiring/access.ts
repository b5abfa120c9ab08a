import type { Viewer } from '../../access/viewer';
import type { Gate } from '../../server/gate';
import type { Route } from '../../server/route';
import type { Core } from './core';

const local: Viewer = {
  name: 'anonymous',
  key: 'all',
  seesAll: true,
  canSeeCluster: () => true,
  canSee: () => true,
  may: async () => ({ allowed: true }),
  impersonate: null,
};

export async function wireAccess(_core: Core): Promise<{ gate: Gate; routes: Route[] }> {
  return { gate: { admit: () => {}, viewer: async () => local, page: async () => ({}) }, routes: [] };
}
