import type { Deleting, DeletionContext, Facts, Labelled } from '../../lib/analysis/deletion/scanned-object';
import type { Cluster } from '../../lib/api/cluster';
import { Fleet } from '../../lib/fleet/fleet';
import { connected } from '../../lib/fleet/test-fleet';
import { normalise } from '../../lib/flux/normalise';
import type { FluxObject } from '../../lib/flux/object';
import type { JsonObject } from '../../lib/formats/json';

export const NOW = Date.parse('2026-03-01T12:00:00Z');

export const ago = (seconds: number): string => new Date(NOW - seconds * 1000).toISOString().replace('.000', '');

export const healthyCluster = (more: Partial<Cluster> = {}): Cluster =>
  connected('folly', { lastSeenAt: ago(0), uid: null, ...more });

/** `Kind/namespace/name`, with `Kind.group` for a kind outside the core group. */
function located(id: string) {
  const [qualified = '', namespace = '', name = ''] = id.split('/');
  const [kind = '', ...group] = qualified.split('.');
  return { cluster: 'folly', kind, group: group.join('.'), plural: `${kind.toLowerCase()}s`, namespace, name, uid: id };
}

export const refOf = (id: string) => {
  const { cluster, kind, namespace, name } = located(id);
  return { cluster, kind, namespace, name };
};

export const deleting = (id: string, more: Partial<Deleting> = {}): Deleting => ({
  ...located(id),
  deletedAt: ago(600),
  graceSeconds: 0,
  finalizers: ['example.com/hold'],
  blocks: [],
  owner: null,
  stale: false,
  ...more,
});

export const labelled = (id: string, owner: string, more: Partial<Labelled> = {}): Labelled => ({
  ...located(id),
  owner: refOf(owner),
  optOut: null,
  keep: null,
  ...more,
});

interface FluxParts {
  cluster?: string;
  metadata?: JsonObject;
  spec?: JsonObject;
  inventory?: string[];
  ready?: JsonObject;
}

export function flux(id: string, { cluster = 'folly', metadata, spec, inventory, ready }: FluxParts = {}): FluxObject {
  const { kind, namespace, name } = located(id);
  return normalise(cluster, kind, {
    metadata: { namespace, name, uid: id, generation: 1, ...metadata },
    spec: { prune: true, ...spec },
    status: {
      conditions: [{ type: 'Ready', status: 'True', observedGeneration: 1, ...ready }],
      inventory: inventory && { entries: inventory.map((each) => ({ id: each })) },
    },
  }) as FluxObject;
}

/** A fleet that holds these objects, and whose timer is stopped. */
export function fleetOf(objects: FluxObject[], clusters = [healthyCluster()]): Fleet {
  const fleet = new Fleet({ error: () => {} });
  for (const cluster of clusters) fleet.setCluster(cluster);
  for (const object of objects) fleet.upsert(object);
  fleet.stop();
  return fleet;
}

export const deletionContext = (
  objects: Deleting[],
  facts: Record<string, Facts> = {},
  more: Partial<DeletionContext> = {},
): DeletionContext => ({
  cluster: healthyCluster(),
  view: fleetOf([]).view,
  deleting: objects,
  facts: new Map(Object.entries(facts)),
  now: NOW,
  stuckAfterMs: 300_000,
  ...more,
});
